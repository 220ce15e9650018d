from typing import Any

from django.db import migrations

END = 2**31 - 1


def touch(apps: Any, schema_editor: Any) -> None:
    """So that undoing an edit of an older log is checked against the edits after it."""
    alias, touches = schema_editor.connection.alias, apps.get_model("labels", "Touch")
    edits = apps.get_model("labels", "Edit").objects.using(alias)
    noted = edits.filter(change__kind__in=["comment", "resolve_comment", "mark_done", "batch", "undo"])
    rows = []
    for pk, revision, change, steps in noted.values_list("pk", "revision", "change", "steps").iterator():
        marks = [each for each in change.get("changes", [change]) if each["kind"] == "mark_done"]
        marks += [each for each in steps if each["step"] == "Done"]
        spans = {(None, each["first"], each["last"]) for each in marks}
        spans |= {(each["comment"], END, END) for each in steps if each["step"] == "Flag"}
        rows += [touches(edit_id=pk, revision=revision, comment_id=c, first=a, last=b) for c, a, b in spans]
    touches.objects.using(alias).bulk_create(rows, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("labels", "0004_touches_of_comments_and_done_marks")]

    operations = [migrations.RunPython(touch)]
