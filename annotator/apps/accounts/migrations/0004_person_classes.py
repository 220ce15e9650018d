from typing import Any

from django.db import migrations, models

PERSON_CLASSES = ("person", "people", "pedestrian", "human", "adult", "child", "man", "woman", "player", "referee")


def flag_people(apps: Any, _: Any) -> None:
    """Where no name says which class is of people, it is the first that has a person's size, such as `shopper`."""
    for project in apps.get_model("accounts", "Project").objects.all():
        named = [each for each in project.classes if each["name"].casefold() in PERSON_CLASSES]
        upright = [
            each
            for each in project.classes
            if 1 <= each["size"]["height"] <= 2.5 and max(each["size"]["length"], each["size"]["width"]) <= 1.2
        ]
        for each in project.classes:
            each["person"] = each in (named or upright[:1])
        project.save(update_fields=["classes"])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_invitations_resets_and_tokens")]

    operations = [
        migrations.AddField(model_name="project", name="former_classes", field=models.JSONField(default=dict)),
        migrations.RunPython(flag_people, migrations.RunPython.noop),
    ]
