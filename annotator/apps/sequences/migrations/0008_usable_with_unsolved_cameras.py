"""One camera with a pose is enough to label with."""

from typing import Any

from django.db import migrations


def open_partly_solved(apps: Any, schema_editor: Any) -> None:
    sequences = apps.get_model("scenes", "Sequence")._base_manager.using(schema_editor.connection.alias)
    for sequence in sequences.filter(calibrated=False):
        if any("R" in camera for camera in sequence.calibrations.latest("version").cameras):
            sequences.filter(pk=sequence.pk).update(calibrated=True)


class Migration(migrations.Migration):
    dependencies = [("scenes", "0007_versions_hold_the_whole_site")]
    operations = [migrations.RunPython(open_partly_solved, migrations.RunPython.noop)]
