"""Copies the rows of the two earlier tables, whose ids become numbers. A tracker's weights get a folder."""

import shutil
from typing import Any

from django.conf import settings
from django.core.management.color import no_style
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from annotator.data.files import whole_file

_LAST_FRAME = 2**31 - 1
_LAST_ID = {
    "sqlite": "SELECT max(seq) FROM sqlite_sequence WHERE name = %s",
    "postgresql": "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))",
}


def _common(old: Any) -> dict[str, Any]:
    return {"number": old.pk, "project_id": old.project_id, "key": old.key, "created": old.created}


def _copy_trackers(apps: StateApps) -> None:
    for old in apps.get_model("proposals", "TrackerModel").objects.all():
        # 0.2.0 recorded neither keys nor ranges, so it may have learned any frame.
        learned = [
            {
                "sequence": each["sequence"],
                "key": each.get("key", ""),
                "first": first,
                "last": last,
                "from_labels": True,
            }
            for each in old.trained_on
            for first, last in each.get("ranges", [(0, _LAST_FRAME)])
        ]
        shown = [{name: each[name] for name in ("sequence", "revision", "instants")} for each in old.trained_on]
        # Runs refer to it by this id.
        new = apps.get_model("registry", "TrainedModel").objects.create(
            pk=old.pk,
            kind="tracker",
            origin="training",
            learned_from=learned,
            description={"sequences": shown},
            **_common(old),
        )
        new.sequences.set(old.project.sequences.filter(name__in=[each["sequence"] for each in shown]))
        if (weights := settings.HOME / "models" / f"{old.key}.safetensors").is_file():
            with whole_file(settings.HOME / "tracker" / str(old.key) / "weights.safetensors") as draft:
                shutil.copyfile(weights, draft)


def _copy_appearance_models(apps: StateApps) -> None:
    for old in apps.get_model("appearance", "AppearanceModel").objects.order_by("pk"):
        learned = []
        for each in old.description["lessons"]:
            if (from_labels := each.get("from_labels")) is None:
                from_labels = each["source"] == "verified" or old.origin != "run"
            frames = {name: each[name] for name in ("sequence", "key", "first", "last")}
            learned.append(frames | {"from_labels": from_labels})
        same = {name: getattr(old, name) for name in ("name", "origin", "description", "scores", "chosen")}
        new = apps.get_model("registry", "TrainedModel").objects.create(
            kind="appearance", learned_from=learned, **same, **_common(old)
        )
        new.sequences.set(old.sequences.all())


def copy(apps: StateApps, editor: BaseDatabaseSchemaEditor) -> None:
    connection = editor.connection
    with connection.cursor() as cursor:
        _copy_trackers(apps)
        for statement in connection.ops.sequence_reset_sql(no_style(), [apps.get_model("registry", "TrainedModel")]):
            cursor.execute(statement)
        _copy_appearance_models(apps)
        for kind, table in (("tracker", "proposals_trackermodel"), ("appearance", "appearance_appearancemodel")):
            cursor.execute(_LAST_ID[connection.vendor], [table])
            if last := cursor.fetchone()[0]:
                apps.get_model("registry", "ModelCounter").objects.create(kind=kind, last=last)


class Migration(migrations.Migration):
    dependencies = [
        ("registry", "0001_initial"),
        ("appearance", "0002_embeddings_in_the_store"),
        ("proposals", "0002_describe_runs"),
    ]

    operations = [migrations.RunPython(copy)]
