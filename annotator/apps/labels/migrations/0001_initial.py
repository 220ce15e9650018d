import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("scenes", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Log",
            fields=[
                (
                    "sequence",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="scenes.sequence",
                    ),
                ),
                ("revision", models.PositiveBigIntegerField(default=0)),
                ("next_number", models.PositiveBigIntegerField(default=1)),
            ],
        ),
        migrations.CreateModel(
            name="Edit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveBigIntegerField()),
                ("uuid", models.UUIDField()),
                ("client", models.UUIDField(null=True)),
                ("change", models.JSONField()),
                ("steps", models.JSONField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("author", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                (
                    "reverts",
                    models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to="labels.edit"),
                ),
                (
                    "sequence",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edits",
                        to="scenes.sequence",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField(default=uuid.uuid4)),
                ("number", models.PositiveBigIntegerField(null=True)),
                ("label", models.CharField(default="person", max_length=50)),
                ("attributes", models.JSONField(default=dict)),
                ("locked", models.BooleanField(default=False)),
                (
                    "sequence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="identities", to="scenes.sequence"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uuid", models.UUIDField()),
                ("frame", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("shown", models.BooleanField(default=False)),
                ("resolved", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("author", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                (
                    "sequence",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="scenes.sequence",
                    ),
                ),
                (
                    "identity",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="comments", to="labels.identity"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first", models.PositiveIntegerField()),
                ("last", models.PositiveIntegerField()),
                (
                    "state",
                    models.PositiveSmallIntegerField(choices=[(0, "proposed"), (1, "accepted"), (2, "verified")]),
                ),
                (
                    "identity",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="segments",
                        to="labels.identity",
                    ),
                ),
                (
                    "sequence",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="segments",
                        to="scenes.sequence",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Keyframe",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("frame", models.PositiveIntegerField()),
                ("x", models.FloatField()),
                ("y", models.FloatField()),
                ("z", models.FloatField()),
                ("length", models.FloatField()),
                ("width", models.FloatField()),
                ("height", models.FloatField()),
                ("yaw", models.FloatField()),
                ("score", models.FloatField()),
                ("own_size", models.BooleanField(default=False)),
                ("occluded", models.JSONField(default=list)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("person", "Person"),
                            ("model", "Model"),
                            ("import", "Import"),
                            ("interpolated", "Interpolated"),
                        ],
                        max_length=12,
                    ),
                ),
                ("calibration_version", models.PositiveIntegerField()),
                (
                    "segment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="keyframes",
                        to="labels.segment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Touch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveBigIntegerField()),
                ("first", models.PositiveIntegerField()),
                ("last", models.PositiveIntegerField()),
                (
                    "edit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="touches", to="labels.edit"
                    ),
                ),
                (
                    "identity",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="labels.identity"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="edit",
            constraint=models.UniqueConstraint(fields=("sequence", "revision"), name="one_edit_per_revision"),
        ),
        migrations.AddConstraint(
            model_name="edit",
            constraint=models.UniqueConstraint(fields=("sequence", "uuid"), name="one_edit_per_operation"),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(fields=("sequence", "uuid"), name="one_identity_per_uuid"),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(fields=("sequence", "number"), name="one_identity_per_number"),
        ),
        migrations.AddConstraint(
            model_name="comment",
            constraint=models.UniqueConstraint(fields=("sequence", "uuid"), name="one_comment_per_uuid"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(fields=["sequence", "last", "first"], name="labels_segm_sequenc_ae973d_idx"),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(fields=["identity", "first"], name="labels_segm_identit_25dfb2_idx"),
        ),
        migrations.AddConstraint(
            model_name="keyframe",
            constraint=models.UniqueConstraint(fields=("segment", "frame"), name="one_keyframe_per_frame"),
        ),
        migrations.AddIndex(
            model_name="touch",
            index=models.Index(fields=["identity", "revision"], name="labels_touc_identit_678f18_idx"),
        ),
    ]
