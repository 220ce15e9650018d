from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("proposals", "0003_store_output_and_evidence"),
        ("registry", "0002_trackers_and_appearance_models"),
    ]

    operations = [
        migrations.AlterField(
            "run", "tracker_model", models.ForeignKey("registry.trainedmodel", models.PROTECT, null=True)
        ),
        migrations.DeleteModel("TrackerModel"),
    ]
