"""Each detection set's .npz parts go into the store. They also stay, for whoever goes back to 0.2.0."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.db import migrations, models

from annotator.data.detection_store import DetectionStore
from annotator.data.tables import Detections

logger = logging.getLogger(__name__)


def convert(folder: Path) -> None:
    # They are from an attempt that was killed, or from before going back to 0.2.0.
    for part in list(folder.rglob("*.parquet")):
        part.unlink()
    for path in folder.glob("*.npz"):
        try:
            with np.load(path) as part:
                boxes = Detections(part["frame"], part["camera"], part["box"], part["score"])
                searched = part["searched"].reshape(-1, 2)
        except (PermissionError, MemoryError):
            # The file may be whole, so the migration must be tried again.
            raise
        # Damage can show as nearly any error, from the archive, NumPy's header parser or the disk.
        except Exception as error:
            logger.warning("The boxes in %s cannot be read, and are left out: %s", path, error)
        else:
            DetectionStore(folder).add(boxes, searched)


def convert_all(apps: Any, schema_editor: Any) -> None:
    sets = apps.get_model("scenes", "DetectionSet")._base_manager.using(schema_editor.connection.alias)
    for pk, sequence, key in list(sets.values_list("pk", "sequence__key", "key")):
        convert(folder := Path(settings.HOME, "sequences", str(sequence), "detections", str(key)))
        sets.filter(pk=pk).update(confident_score=DetectionStore(folder).confident_score())


class Migration(migrations.Migration):
    dependencies = [("scenes", "0008_usable_with_unsolved_cameras")]
    operations = [
        migrations.AddField("detectionset", "confident_score", models.FloatField(null=True)),
        migrations.RunPython(convert_all, migrations.RunPython.noop),
    ]
