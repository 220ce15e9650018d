"""Only the newest region was stored, so every version gets that one."""

from typing import Any

from django.db import migrations, models
from django.db.models import OuterRef, Subquery


def copy_from_sequences(apps: Any, schema_editor: Any) -> None:
    own = apps.get_model("scenes", "Sequence")._base_manager.filter(pk=OuterRef("sequence"))
    copies = {name: Subquery(own.values(name)) for name in ("region_bounds", "mirrored")}
    apps.get_model("scenes", "Calibration").objects.using(schema_editor.connection.alias).update(**copies)


class Migration(migrations.Migration):
    dependencies = [("scenes", "0006_recordings_relative_to_home")]
    operations = [
        migrations.AddField("calibration", "region_bounds", models.JSONField(null=True)),
        migrations.AddField("calibration", "mirrored", models.BooleanField(default=False, db_default=False)),
        migrations.AddField("calibration", "ground_version", models.PositiveIntegerField(null=True)),
        migrations.AddField("calibration", "region_version", models.PositiveIntegerField(null=True)),
        migrations.AddField("calibration", "restores", models.PositiveIntegerField(null=True)),
        migrations.AddField("calibration", "refit", models.UUIDField(null=True)),
        migrations.RunPython(copy_from_sequences, migrations.RunPython.noop),
    ]
