"""Copies each `NAME.safetensors` of embeddings into the store `NAME`, beside it."""

import shutil
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import migrations
from django.db.migrations.state import StateApps
from safetensors import SafetensorError
from safetensors.numpy import load_file

from annotator.data.store import Store

_COLUMNS = ("frame", "camera", "person", "row", "box", "position", "feet", "height_m", "hidden", "vectors")


def convert_file(path: Path) -> None:
    # What is there is from a migration that was killed, or from before going back to 0.2.0.
    shutil.rmtree(folder := path.with_suffix(""), ignore_errors=True)
    try:
        found = load_file(path)
        columns = {name: found[name] for name in _COLUMNS}
    except (OSError, SafetensorError, KeyError):
        # Embeddings that are missing are made again when they are needed.
        return
    Store(folder).add(columns | {"version": np.zeros(len(columns["frame"]), np.int64)})


def convert(apps: StateApps, _: object) -> None:
    for key in apps.get_model("appearance", "AppearanceModel").objects.values_list("key", flat=True):
        for path in list((settings.HOME / "appearance" / str(key)).glob("*-*.safetensors")):
            convert_file(path)


class Migration(migrations.Migration):
    dependencies = [("appearance", "0001_initial")]

    operations = [migrations.RunPython(convert)]
