"""Only the newest region was stored, so every version gets that one."""

from typing import Any

import numpy as np
from django.db import migrations, models


def _same_cameras(version: Any, other: Any) -> bool:
    keys = ("K", "dist", "R", "t", "time_offset", "time_drift")
    own, others = (
        np.concatenate([np.ravel(camera.get(key, [])) for camera in each.cameras for key in keys])
        for each in (version, other)
    )
    return own.shape == others.shape and np.allclose(own, others, rtol=0, atol=1e-7)


def copy_from_sequences(apps: Any, schema_editor: Any) -> None:
    for sequence in apps.get_model("scenes", "Sequence")._base_manager.using(schema_editor.connection.alias):
        sequence.calibrations.update(region_bounds=sequence.region_bounds, mirrored=sequence.mirrored)
        before, ground_version, region_version = None, None, None
        for version in sequence.calibrations.order_by("version"):
            if not any("R" in camera for camera in version.cameras):
                continue
            # Only a version that changed no camera and no clock can have brought a region.
            if before is None or _same_cameras(before, version):
                region_version = version.version
            if before is None or before.ground != version.ground:
                ground_version = version.version
            sequence.calibrations.filter(pk=version.pk).update(ground_version=ground_version)
            before = version
        sequence.calibrations.update(region_version=region_version)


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
