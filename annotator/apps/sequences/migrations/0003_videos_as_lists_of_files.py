from pathlib import Path
from typing import Any

from django.db import migrations


def list_the_one_file(apps: Any, schema_editor: Any) -> None:
    """A video's path was that of its only file. Now it is the folder's, and each file has its name and timestamps."""
    for row in apps.get_model("scenes", "CameraRecording").objects.iterator(1):
        if row.video_timestamps:
            path = Path(row.path)
            row.path, row.file_names, row.video_timestamps = str(path.parent), [path.name], [row.video_timestamps]
            row.save()


class Migration(migrations.Migration):
    dependencies = [("scenes", "0002_uncalibrated_mirrored_and_strided")]
    operations = [migrations.RunPython(list_the_one_file)]
