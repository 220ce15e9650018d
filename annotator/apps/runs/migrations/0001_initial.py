import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("jobs", "0001_initial"),
        ("scenes", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="TrackerModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("trained_on", models.JSONField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tracker_models",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("first", models.PositiveIntegerField()),
                ("last", models.PositiveIntegerField()),
                ("rate", models.FloatField()),
                (
                    "calibration",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="scenes.calibration"),
                ),
                (
                    "detection_set",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to="scenes.detectionset"),
                ),
                ("job", models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="jobs.job")),
                (
                    "sequence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="runs", to="scenes.sequence"
                    ),
                ),
                (
                    "tracker_model",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="proposals.trackermodel"
                    ),
                ),
            ],
        ),
    ]
