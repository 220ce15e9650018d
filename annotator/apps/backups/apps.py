from django.apps import AppConfig
from django.db.models.signals import pre_migrate

from annotator.apps.backups.upgrading import copy_before_migrating


class BackupsConfig(AppConfig):
    name = "annotator.apps.backups"
    # Stored databases name their tables and migrations by it.
    label = "safekeeping"

    def ready(self) -> None:
        pre_migrate.connect(copy_before_migrating, sender=self)
