from django.apps import AppConfig
from django.db.models.signals import pre_migrate

from annotator.safekeeping.upgrading import copy_before_migrating


class SafekeepingConfig(AppConfig):
    name = "annotator.safekeeping"

    def ready(self) -> None:
        pre_migrate.connect(copy_before_migrating, sender=self)
