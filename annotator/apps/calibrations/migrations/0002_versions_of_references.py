from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("calibrating", "0001_initial")]
    operations = [
        migrations.AddField("worksheet", name, models.PositiveIntegerField(default=0, db_default=0))
        for name in ("plan_version", "cloud_version")
    ]
