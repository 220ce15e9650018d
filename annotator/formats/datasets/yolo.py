"""Ultralytics YOLO detection: `data.yaml`, and a text file of boxes for each picture."""

from pathlib import Path

import numpy as np
import yaml

from annotator.formats.dataset import Dataset
from annotator.formats.datasets import layout
from annotator.formats.datasets.export import PartExport, exports
from annotator.wording import count_of

# A label has no flag for hiding, and a detector must not learn to find what it cannot see.
_LEAST_UNCOVERED = 0.1


def write(folder: Path, dataset: Dataset) -> list[str]:
    names = layout.class_names(dataset)
    hidden = sum(_write_part(folder, export, names) for export in exports(dataset))
    roles, notes = _roles(dataset)
    document = {role: [f"images/{_folder_of(split)}" for split in splits] for role, splits in roles.items()}
    text = yaml.safe_dump(document | {"names": dict(enumerate(names))}, sort_keys=False, allow_unicode=True)
    layout.write_text(folder / "data.yaml", text)
    if hidden:
        notes.append(f"YOLO cannot mark a box as hidden, so it lacks {count_of(hidden, 'hidden box', 'hidden boxes')}.")
    if not (dataset.answers or any(source.pictures for source in dataset.sources)):
        notes.append("Ultralytics finds labels by their pictures, so include those (--pictures) to train on this.")
    return notes


def _folder_of(split: str) -> str:
    """Ultralytics finds a picture's labels by replacing the last `images` in its path."""
    return f"{split}_" if split == "images" else split


def _roles(dataset: Dataset) -> tuple[dict[str, list[str]], list[str]]:
    """The splits under each of Ultralytics' keys, of which it requires `train` and `val`."""
    roles: dict[str, list[str]] = {"train": [], "val": [], "test": []}
    for split in dict.fromkeys(part.split for part in dataset.parts):
        named = next((role for role in roles if split.lower().startswith(role)), "train")
        roles["test" if split in dataset.withheld else named].append(split)
    if roles["val"]:
        return roles, []
    roles["val"] = [split for split in roles["test"] if split not in dataset.withheld] or list(roles["train"])
    return roles, [
        f"Ultralytics needs a split named val, so data.yaml validates on {', '.join(roles['val']) or 'none'}."
    ]


def _write_part(folder: Path, export: PartExport, names: list[str]) -> int:
    """Returns how many boxes it left out."""
    split, hidden = _folder_of(export.part.split), 0
    export.write_done_frames(folder / "done" / export.path)

    def stem(camera: int, frame: int) -> str:
        return f"{split}/{export.sequence_name}-{export.camera_names[camera]}-{frame:08d}"

    for instants, rows in export.chunks():
        missing = export.write_pictures(folder, instants, lambda camera, frame: f"images/{stem(camera, frame)}.jpg")
        for index, view in enumerate(export.views(rows) if export.labelled else ()):
            kept = np.flatnonzero(view.uncovered >= _LEAST_UNCOVERED)
            seen, hidden = view.rows[kept], hidden + len(view) - len(kept)
            kinds = [names.index(name) for name in seen.tracks.class_name]
            centres, size = (view.clipped[:, :2] + view.clipped[:, 2:]) / 2, [view.camera.width, view.camera.height]
            table = np.column_stack([kinds, centres[kept] / size, view.box[kept, 2:] / size])
            for frame in export.frames(instants[export.source.shows(index, instants.frame)], seen):
                if (index, frame.number) not in missing:
                    name = f"{stem(index, frame.number)}.txt"
                    layout.write_text(folder / "labels" / name, layout.lines(f"%d{' %.6f' * 4}\n", table[frame.rows]))
                    export.append_box_sources(folder / "box_sources" / name, view.source[kept[frame.rows]])
    return hidden
