from django.db import migrations, models

VERDICTS = [("yes", "Yes"), ("no", "No"), ("unsure", "Unsure"), ("neither", "Neither")]


class Migration(migrations.Migration):
    dependencies = [("labels", "0006_comments_on_the_ground"), ("review", "0002_refusals")]

    operations = [
        migrations.AlterField("answer", "verdict", models.CharField(choices=VERDICTS, max_length=7)),
        migrations.AddField("answer", "fault", models.JSONField(null=True)),
        migrations.AddField("answer", "comment", models.OneToOneField("labels.comment", models.SET_NULL, null=True)),
    ]
