"""Empty, but a database of 0.2.0 lists it by name."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("scenes", "0002_uncalibrated_mirrored_and_strided")]
