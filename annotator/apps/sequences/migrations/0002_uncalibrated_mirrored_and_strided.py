from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scenes", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="camerarecording",
            name="turns",
            field=models.PositiveSmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="sequence",
            name="calibrated",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="sequence",
            name="mirrored",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="sequence",
            name="stride",
            field=models.PositiveIntegerField(default=1),
        ),
    ]
