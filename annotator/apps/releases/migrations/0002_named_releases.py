import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

CASCADE, PROTECT = django.db.models.deletion.CASCADE, django.db.models.deletion.PROTECT


def _id() -> tuple[str, models.BigAutoField]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("releases", "0001_initial"),
        ("scenes", "0003_videos_as_lists_of_files"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField("release", "automatic", models.BooleanField(default=False)),
        migrations.AddField("release", "deleted", models.DateTimeField(null=True)),
        migrations.AddField("release", "name", models.CharField(default="", max_length=100), preserve_default=False),
        migrations.AddField(
            "release", "project", models.ForeignKey("accounts.project", PROTECT, null=True, related_name="releases")
        ),
        migrations.CreateModel(
            name="ReleasedSequence",
            fields=[
                _id(),
                ("position", models.PositiveIntegerField()),
                ("calibration", models.ForeignKey("scenes.calibration", PROTECT)),
                ("release", models.ForeignKey("releases.release", CASCADE, related_name="members")),
                ("sequence", models.ForeignKey("scenes.sequence", PROTECT, related_name="released")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("release", "position"), name="one_sequence_per_position")
                ]
            },
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                _id(),
                ("slot", models.CharField(max_length=16)),
                ("title", models.TextField()),
                ("notes", models.TextField()),
                ("files", models.JSONField()),
                ("created", models.DateTimeField(auto_now=True)),
                ("release", models.ForeignKey("releases.release", CASCADE, related_name="exports")),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("release", "slot"), name="one_export_per_slot")]},
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                _id(),
                ("split", models.CharField(max_length=50)),
                ("name", models.CharField(max_length=100)),
                ("metrics", models.JSONField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("author", models.ForeignKey(settings.AUTH_USER_MODEL, PROTECT)),
                ("release", models.ForeignKey("releases.release", CASCADE, related_name="entries")),
            ],
        ),
    ]
