"""Recordings that lie in the data folder, such as the demo's, move with it from now on."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import migrations


def make_relative(apps: Any, schema_editor: Any) -> None:
    recordings = apps.get_model("scenes", "CameraRecording").objects
    for pk, path in list(recordings.values_list("pk", "path")):
        if Path(path).is_relative_to(settings.HOME):
            recordings.filter(pk=pk).update(path=str(Path(path).relative_to(settings.HOME)))


class Migration(migrations.Migration):
    dependencies = [("scenes", "0005_deleted_sequences")]
    operations = [migrations.RunPython(make_relative, migrations.RunPython.noop)]
