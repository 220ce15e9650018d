from typing import Any

from django.db import migrations

from annotator.data.classes import usual_class


def from_presets(apps: Any, _: Any) -> None:
    """Each class keeps its size, and gets the rest from the preset of its name."""
    for project in apps.get_model("accounts", "Project").objects.all():
        for each in project.classes:
            usual = usual_class(each["name"], each.get("person"))
            each.update(spread=usual.spread, moves=usual.moves, detector_labels=list(usual.detector_labels))
        project.save(update_fields=["classes"])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_person_classes")]

    operations = [migrations.RunPython(from_presets, migrations.RunPython.noop)]
