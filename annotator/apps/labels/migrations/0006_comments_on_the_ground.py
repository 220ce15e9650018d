from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("labels", "0005_touch_logged_comments_and_done_marks")]

    operations = [
        migrations.AlterField(
            "comment",
            "identity",
            models.ForeignKey("labels.identity", models.CASCADE, null=True, related_name="comments"),
        ),
        migrations.AddField("comment", "place", models.JSONField(null=True)),
        migrations.AddField("comment", "calibration_version", models.PositiveIntegerField(default=1)),
    ]
