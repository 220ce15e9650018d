from itertools import pairwise

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def anchor_answers(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """An earlier answer has its paths. That of a card about a cuboid's place lacks the suggestion."""
    alias = schema_editor.connection.alias
    calibrations, runs = (
        apps.get_model(*name).objects.using(alias) for name in (("scenes", "Calibration"), ("proposals", "Run"))
    )
    for answer in apps.get_model("review", "Answer").objects.using(alias).select_related("edit").defer("edit__steps"):
        path, before = answer.paths[0], {"sequence": answer.sequence_id, "created__lte": answer.edit.created}
        run = runs.filter(first__lte=path[-1][0], last__gte=path[0][0], **before).order_by("pk").last()
        calibration = run.calibration if run else calibrations.filter(**before).order_by("version").last()
        answer.calibration_version = calibration.version if calibration else 1
        if answer.question in ("missing", "goes_on") and answer.verdict != "yes":
            # Each of its instants stands for the frames up to the next.
            reach = min((later[0] - earlier[0] for earlier, later in pairwise(path)), default=1) - 1
            start, end = [max(path[0][0] - reach, 0), *path[0][1:]], [path[-1][0] + reach, *path[-1][1:]]
            answer.suggestion = [start] * (start != path[0]) + path + [end] * (end != path[-1])
            answer.refused = answer.verdict == "no"
        answer.save(using=alias)


class Migration(migrations.Migration):
    dependencies = [("review", "0001_initial"), ("proposals", "0002_describe_runs")]

    operations = [
        migrations.AddField("answer", "suggestion", models.JSONField(null=True)),
        migrations.AddField("answer", "refused", models.BooleanField(default=False)),
        migrations.AddField("answer", "calibration_version", models.PositiveIntegerField(default=1)),
        migrations.RunPython(anchor_answers, migrations.RunPython.noop),
    ]
