import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Sequence",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("fps", models.FloatField()),
                ("region_bounds", models.JSONField(null=True)),
                ("synthetic", models.BooleanField(default=False)),
                ("camera_count", models.PositiveIntegerField()),
                ("frame_count", models.PositiveIntegerField(default=0)),
                ("duration_s", models.FloatField(default=0)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="sequences", to="accounts.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Frame",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("time", models.FloatField()),
                ("done", models.BooleanField(default=False)),
                (
                    "sequence",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="frames",
                        to="scenes.sequence",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DetectionSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=500)),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("imported", models.BooleanField()),
                ("box_count", models.PositiveIntegerField(default=0)),
                (
                    "sequence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="detection_sets", to="scenes.sequence"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CameraRecording",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("camera", models.PositiveIntegerField()),
                ("path", models.TextField()),
                ("numbers", models.JSONField()),
                ("times", models.JSONField()),
                ("file_names", models.JSONField()),
                ("video_timestamps", models.JSONField()),
                (
                    "sequence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="recordings", to="scenes.sequence"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Calibration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("cameras", models.JSONField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "sequence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="calibrations", to="scenes.sequence"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="sequence",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_sequence_per_name"),
        ),
        migrations.AddConstraint(
            model_name="frame",
            constraint=models.UniqueConstraint(fields=("sequence", "number"), name="one_frame_per_number"),
        ),
        migrations.AddConstraint(
            model_name="detectionset",
            constraint=models.UniqueConstraint(fields=("sequence", "name", "imported"), name="one_set_per_name"),
        ),
        migrations.AddConstraint(
            model_name="camerarecording",
            constraint=models.UniqueConstraint(fields=("sequence", "camera"), name="one_recording_per_camera"),
        ),
        migrations.AddConstraint(
            model_name="calibration",
            constraint=models.UniqueConstraint(fields=("sequence", "version"), name="one_calibration_per_version"),
        ),
    ]
