"""Writing a release in a format."""

import json
from dataclasses import replace
from itertools import count
from pathlib import Path

from annotator.formats.labels import Dataset
from annotator.formats.registry import WRITERS
from annotator.releases import snapshots
from annotator.releases.models import Release
from annotator.scenes.selectors import footage_of
from annotator.vision.progress import Progress


def write_release(release: Release, format_name: str, pictures: bool, folder: Path, progress: Progress) -> str:
    """Fills an empty folder, and says what is in it and what was left out."""
    sequence, splits = release.sequence, snapshots.splits_of(release)
    footage = footage_of(sequence, release.calibration)
    total, written = sum(len(split.instants) for split in splits), count(1)
    dataset = Dataset(
        name=sequence.name,
        fps=sequence.fps,
        region=sequence.region,
        # Exported pictures are numbered by instant, so their clocks already agree.
        cameras=[replace(camera, time_offset=0.0) for camera in footage.cameras] if pictures else footage.cameras,
        splits=splits,
        pictures=footage.read if pictures else None,
        on_frame=lambda: progress("Writing frames", next(written) / total),
        mirrored=sequence.mirrored,
    )
    notes = _summary(release) + WRITERS[format_name](folder, dataset)
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    manifest = {
        "format": format_name,
        "sequence": sequence.name,
        "synthetic": sequence.synthetic,
        "revision": release.revision,
        "calibration_version": release.calibration.version,
        "include_proposed": release.include_proposed,
        "splits": release.splits,
        "notes": notes,
        "sha256": {path.relative_to(folder).as_posix(): snapshots.sha256(path) for path in files},
    }
    (folder / "release.json").write_text(json.dumps(manifest, indent=1) + "\n")
    return "\n".join(notes)


def _summary(release: Release) -> list[str]:
    lines = []
    for split in release.splits:
        line = "{name}: {cuboids:,} cuboids of {people:,} people in {frames:,} frames ({done_frames:,} marked done)."
        if split["proposed_cuboids"]:
            verb = "Included" if release.include_proposed else "Left out"
            line += f" {verb}: {split['proposed_cuboids']:,} proposed cuboids that nobody has reviewed."
        lines.append(line.format(**split))
    return lines
