import uuid

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [("accounts", "0001_initial"), ("scenes", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="ModelCounter",
            fields=[
                ("kind", models.CharField(max_length=20, primary_key=True, serialize=False)),
                ("last", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("project", models.ForeignKey("accounts.project", models.CASCADE, related_name="trained_models")),
                (
                    "kind",
                    models.CharField(choices=[("appearance", "Appearance"), ("tracker", "Tracker")], max_length=20),
                ),
                ("number", models.PositiveBigIntegerField()),
                ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                ("name", models.CharField(blank=True, max_length=200)),
                (
                    "origin",
                    models.CharField(
                        choices=[("run", "Run"), ("training", "Training"), ("upload", "Upload")], max_length=10
                    ),
                ),
                ("learned_from", models.JSONField(default=list)),
                ("sequences", models.ManyToManyField("scenes.sequence", related_name="trained_models")),
                ("description", models.JSONField(default=dict)),
                ("scores", models.JSONField(default=list)),
                ("chosen", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("kind", "number"), name="one_model_per_number"),
                    models.UniqueConstraint(
                        condition=models.Q(chosen=True), fields=("project", "kind"), name="one_chosen_model"
                    ),
                ]
            },
        ),
    ]
