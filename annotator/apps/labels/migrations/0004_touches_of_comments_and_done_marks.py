import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labels", "0003_staged_shelves"),
    ]

    operations = [
        migrations.AddField(
            model_name="touch",
            name="comment",
            field=models.ForeignKey(
                db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, to="labels.comment"
            ),
        ),
        migrations.AlterField(
            model_name="touch",
            name="identity",
            field=models.ForeignKey(
                db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, to="labels.identity"
            ),
        ),
        migrations.AddIndex(
            model_name="touch",
            index=models.Index(
                condition=models.Q(("comment__isnull", False)), fields=["comment"], name="touches_of_comments"
            ),
        ),
    ]
