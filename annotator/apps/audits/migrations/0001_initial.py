import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("scenes", "0009_detections_in_the_store"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Audit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first", models.PositiveIntegerField()),
                ("last", models.PositiveIntegerField()),
                ("seed", models.PositiveBigIntegerField()),
                ("bound", models.FloatField()),
                ("earlier", models.PositiveIntegerField()),
                ("revision", models.PositiveBigIntegerField()),
                ("calibration_version", models.PositiveIntegerField()),
                ("frame_count", models.PositiveIntegerField()),
                ("positions", models.PositiveBigIntegerField()),
                ("patches", models.JSONField()),
                ("begun", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "sequence",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="audits", to="scenes.sequence"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Check",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("unit", models.CharField(max_length=10)),
                ("index", models.PositiveIntegerField()),
                ("judgement", models.CharField(max_length=10)),
                ("operation", models.UUIDField(null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "audit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="checks",
                        to="audits.audit",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("audit", "unit", "index"), name="one_answer_per_check")
                ],
            },
        ),
    ]
