"""Writing a release in a format, with its card and checksums. The bytes depend on it and the options alone."""

import json
import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from annotator.formats import dataset
from annotator.formats.registry import FORMATS
from annotator.releases.frozen import blurring
from annotator.releases.frozen.blurring import Pictures
from annotator.releases.frozen.card import write_card
from annotator.releases.frozen.snapshot import FrozenSequence, Snapshot, sha256
from annotator.releases.frozen.statistics import split_counts
from annotator.vision.progress import Progress, portion
from calibration.camera import synchronised
from calibration.errors import InputError


@dataclass(frozen=True)
class Options:
    format: str
    pictures: bool = False
    blur_heads: bool = False
    detections: bool = False
    embeddings: bool = False

    @property
    def title(self) -> str:
        pictures = "pictures (heads blurred)" if self.blur_heads else "pictures"
        wanted = {pictures: self.pictures, "detections": self.detections, "embeddings": self.embeddings}
        extras = ", ".join(name for name, given in wanted.items() if given)
        return FORMATS[self.format].title + (f", with {extras}" if extras else "")


def checked(options: Options, snapshot: Snapshot) -> Options:
    """With what they imply, and refused where the release or the format cannot give what they ask."""
    target, sequences = FORMATS[options.format], snapshot.contents.sequences
    if target.needs_pictures and not any(each.has_pictures for each in sequences):
        raise InputError(f"{target.title} is made of pictures, and the release's sequences have none")
    pictures = (options.pictures or target.needs_pictures) and any(each.has_pictures for each in sequences)
    if options.blur_heads and not (options.pictures or target.needs_pictures):
        raise InputError("heads are blurred in pictures, so ask for those too (--pictures)")
    for extra in ("detections", "embeddings"):
        if getattr(options, extra) and not target.holds_detections:
            able = " or ".join(each.name for each in FORMATS.values() if each.holds_detections)
            raise InputError(f"{target.title} cannot hold {extra}; the format {able} can")
        if getattr(options, extra) and not any(getattr(each, extra) for each in sequences):
            raise InputError(f"there were no {extra} in those frames when the release was frozen")
    if pictures and options.blur_heads:
        blurring.require_boxes(snapshot)
    return replace(options, pictures=pictures, blur_heads=pictures and options.blur_heads)


def write_release(
    snapshot: Snapshot, options: Options, pictures: Sequence[Pictures], folder: Path, progress: Progress
) -> str:
    """Makes `public` in the folder and, if labels are withheld, `withheld`. Says what went in, and what did not."""
    share = 0.9 if snapshot.contents.withheld else 1
    notes = _write(snapshot, options, pictures, folder / "public", portion(progress, 0, share), answers=False)
    if snapshot.contents.withheld:
        _write(snapshot, options, pictures, folder / "withheld", portion(progress, share, 1), answers=True)
    return "\n".join(summary(snapshot) + notes)


def _write(
    snapshot: Snapshot, options: Options, pictures: Sequence[Pictures], folder: Path, progress: Progress, answers: bool
) -> list[str]:
    contents, target, written = snapshot.contents, FORMATS[options.format], 0
    shown = options.pictures and (target.needs_pictures or not answers)
    secret = [part for part in snapshot.parts if part.withheld]
    sources = []
    for sequence, read in zip(snapshot.sequences, pictures, strict=True):
        read = blurring.without_heads(read, sequence, secret) if options.blur_heads else read
        sources.append(_source(sequence, options, read if shown and sequence.about.has_pictures else None))

    def advance(frames: int) -> None:
        nonlocal written
        written += frames
        progress("Writing the withheld labels" if answers else "Writing frames", 0.9 * written / whole.frame_count)

    parts = [
        dataset.Part(part.about.split, sources[part.about.sequence], part.instants, part.done.frame)
        for part in snapshot.parts
    ]
    whole = dataset.Dataset(contents.name, parts, contents.withheld, answers, advance)
    folder.mkdir()
    notes = list(dict.fromkeys(target.write(folder, whole)))
    if shown and options.blur_heads:
        notes += blurring.notes_on(snapshot.parts, secret)
    hidden = set() if answers else contents.withheld
    told = summary(snapshot, hidden) + notes
    about = f"Format: {options.title}. It cannot hold {target.lacks}." if target.lacks else f"Format: {options.title}."
    write_card(folder, snapshot, [about, *told], public=not answers)
    files, checksums = _files_in(folder), dict[str, str]()
    for name in files:
        progress("Making checksums", 0.9 + 0.1 * len(checksums) / len(files))
        checksums[name] = sha256(folder / name)
    manifest = _manifest(snapshot, options, hidden) | {"notes": told, "sha256": checksums}
    (folder / "release.json").write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")
    return notes


def _source(sequence: FrozenSequence, options: Options, pictures: Pictures | None) -> dataset.Source:
    about = sequence.about
    return dataset.Source(
        name=about.name,
        fps=about.fps,
        # Exported pictures and boxes are numbered by instant, so their clocks already agree.
        cameras=list(map(synchronised, sequence.cameras))
        if options.pictures or options.detections
        else sequence.cameras,
        classes={person.id: person.label for person in about.people},
        rows=sequence.rows,
        attributes={person.id: person.attributes for person in about.people},
        region=sequence.region,
        mirrored=about.mirrored,
        pictures=pictures,
        detections=sequence.detections if options.detections and about.detections else None,
        embeddings=sequence.embeddings if options.embeddings and about.embeddings else None,
    )


def _manifest(snapshot: Snapshot, options: Options, hidden: set[str]) -> dict[str, Any]:
    contents = snapshot.contents
    facts = {"name", "synthetic", "revision", "calibration_version"}
    sequences = [each.model_dump(include=facts) for each in contents.sequences]
    splits = [
        {"name": part.split, "sequence": contents.sequences[part.sequence].name, "withheld": part.split in hidden}
        | part.model_dump(
            include={"first", "last", "frames"} if part.split in hidden else None, exclude={"split", "sequence"}
        )
        for part in contents.parts
    ]
    # Of a release of one sequence, these are at the top too.
    alone = sequences[0] | {"sequence": sequences[0]["name"]} if len(sequences) == 1 else {}
    return alone | {
        "name": contents.name,
        "format": options.format,
        "options": {name: value for name, value in vars(options).items() if name != "format"},
        "sequences": sequences,
        "include_proposed": contents.include_proposed,
        "gap_s": contents.gap_s,
        "splits": splits,
    }


def summary(snapshot: Snapshot, hidden: set[str] | None = None) -> list[str]:
    """A line a split."""
    lines = []
    for split in split_counts(snapshot.contents):
        line = "{name}: {cuboids:,} cuboids of {people:,} people in {frames:,} frames ({done_frames:,} marked done)."
        if split["proposed_cuboids"]:
            verb = "Included" if snapshot.contents.include_proposed else "Left out"
            line += f" {verb}: {split['proposed_cuboids']:,} proposed cuboids that nobody has reviewed."
        if split["frames_left_out"]:
            line += " Left out: {frames_left_out:,} frames that are not done."
        if split["name"] in (hidden or ()):
            line = "{name}: {frames:,} frames, whose labels are withheld."
        lines.append(line.format(**split))
    return lines


def _files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def pack(folder: Path, archive: Path, progress: Progress) -> None:
    """Empties the folder as it goes, so that the disk need not hold everything twice."""
    files = _files_in(folder)
    # Nothing is compressed: machines differ in their zlib, and so would the bytes.
    with zipfile.ZipFile(archive, "w") as packed:
        for index, name in enumerate(files):
            progress("Packing", index / len(files))
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            entry.file_size = (folder / name).stat().st_size
            with (folder / name).open("rb") as source, packed.open(entry, "w") as target:
                shutil.copyfileobj(source, target, 2**20)
            (folder / name).unlink()
