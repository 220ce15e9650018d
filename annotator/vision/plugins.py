"""A researcher's own detector, embedder or tracker, named by its entry point or as `module:Class`.

Loading one runs its code. So a name may come from the settings or the command line, and never from a request.
"""

from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Literal

from annotator.data.checking import described
from calibration.errors import InputError

Kind = Literal["detectors", "embedders", "trackers"]


def _installed(kind: Kind) -> list[str]:
    return sorted(entry_points(group=f"annotator.{kind}").names)


def is_plugin(kind: Kind, name: str) -> bool:
    """If not, it may be a model's name or folder, such as `hf-hub:timm/resnet18` or `C:models`."""
    module, _, attribute = name.partition(":")
    is_class = all(part.isidentifier() for part in f"{module}.{attribute}".split("."))
    return (is_class and not Path(name).exists()) or name in _installed(kind)


def load_plugin(kind: Kind, name: str, protocol: type) -> Any:
    """Call what `name` stands for with no arguments, and check what it makes."""
    installed = _installed(kind)
    if not is_plugin(kind, name):
        listed = ", ".join(installed) or "there are none"
        raise InputError(f"{name!r} is not among the installed {kind}: {listed}. Name another as module:Class")
    try:
        plugin = (entry_points(group=f"annotator.{kind}")[name].load() if name in installed else resolve_name(name))()
    except Exception as error:
        hint = ". Install it, or put its folder on PYTHONPATH" if isinstance(error, ModuleNotFoundError) else ""
        raise InputError(f"the plugin {name!r} failed to load: {error}{hint}") from error
    methods = [each for each in vars(protocol) if not each.startswith("_")]
    if lacking := [each for each in methods if not callable(getattr(plugin, each, None))]:
        expected = f"{protocol.__module__}.{protocol.__name__}, with {' and '.join(f'`{each}`' for each in lacking)}"
        raise InputError(f"the plugin {name!r} must make an object like {expected}, which {described(plugin)} lacks")
    return plugin
