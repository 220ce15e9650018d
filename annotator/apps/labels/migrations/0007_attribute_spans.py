import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("labels", "0006_comments_on_the_ground")]

    operations = [
        migrations.CreateModel(
            name="StoredAttributeSpan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first", models.PositiveIntegerField()),
                ("last", models.PositiveIntegerField()),
                ("attributes", models.JSONField()),
                (
                    "identity",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attribute_spans",
                        to="labels.identity",
                    ),
                ),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("identity", "first"), name="one_span_per_frame")]},
        ),
    ]
