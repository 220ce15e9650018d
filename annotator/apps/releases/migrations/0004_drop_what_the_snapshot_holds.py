import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("releases", "0003_snapshots_as_folders")]

    operations = [
        migrations.RemoveField("release", "calibration"),
        migrations.RemoveField("release", "include_proposed"),
        migrations.RemoveField("release", "revision"),
        migrations.AlterField(
            "release",
            "project",
            models.ForeignKey("accounts.project", django.db.models.deletion.PROTECT, related_name="releases"),
        ),
        migrations.AddConstraint(
            "release", models.UniqueConstraint(fields=("project", "name"), name="one_release_per_name")
        ),
    ]
