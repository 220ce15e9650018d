"""Writing a release in a format, with its card and checksums. The bytes depend on it and the options alone."""

import json
import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from annotator.apps.releases.frozen import blurring, unfinished
from annotator.apps.releases.frozen.card import write_card
from annotator.apps.releases.frozen.contents import Contents, Recorded
from annotator.apps.releases.frozen.pictures import Pictures, ReleasedPictures, verified
from annotator.apps.releases.frozen.snapshot import FrozenPart, FrozenSequence, Snapshot, sha256
from annotator.apps.releases.frozen.statistics import split_counts, tracks_in_words
from annotator.apps.releases.frozen.tight_boxes import TightBoxes
from annotator.data.tables import Instants
from annotator.formats.dataset import Dataset, DatasetSequence, Part
from annotator.formats.registry import FORMATS, Format
from annotator.vision.progress import Progress, portion, reporting
from annotator.wording import count_of
from calibration.camera import synchronised
from calibration.errors import InputError


@dataclass(frozen=True)
class Options:
    format: str
    pictures: bool = False
    blur_heads: bool = False
    detections: bool = False
    embeddings: bool = False
    # In a format that cannot mark them.
    include_undone: bool = False
    tight_boxes: bool = False

    @property
    def title(self) -> str:
        pictures = "pictures (heads blurred)" if self.blur_heads else "pictures"
        wanted = {pictures: self.pictures, "detections": self.detections, "embeddings": self.embeddings}
        wanted["tight boxes"] = self.tight_boxes
        wanted["frames that are not done"] = self.include_undone
        extras = ", ".join(name for name, given in wanted.items() if given)
        return FORMATS[self.format].title + (f", with {extras}" if extras else "")


def require_boxes_for_tightening(target: Format, has_detections: bool) -> None:
    if not target.holds_boxes:
        raise InputError(f"{target.title} holds no 2D boxes, so it has none to make tight")
    if not has_detections:
        raise InputError(
            "tight boxes come from detections, and these frames have none; detect or import some,"
            " and then export the sequence or freeze a new release"
        )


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
    if options.tight_boxes:
        require_boxes_for_tightening(target, any(each.detections for each in sequences))
    if pictures and options.blur_heads:
        blurring.require_boxes(snapshot)
    parts, proposed = snapshot.contents.parts, snapshot.contents.include_proposed
    for part in () if options.include_undone else parts:
        unfinished.require_finished(target, part, sequences[part.sequence].name, proposed, frozen=True)
    undone = options.include_undone and not target.marks_done and any(part.done_frames < part.frames for part in parts)
    return replace(options, pictures=pictures, blur_heads=pictures and options.blur_heads, include_undone=undone)


def write_release(
    whole: Snapshot, options: Options, pictures: Sequence[ReleasedPictures], folder: Path, progress: Progress
) -> str:
    """Makes `public` in the folder and, if labels are withheld, `withheld`. Says what went in, and what did not.

    `pictures` has one for each sequence, or is empty for labels alone.
    """
    target = FORMATS[options.format]
    snapshot = whole if options.include_undone else unfinished.without_unfinished(whole, target)
    wanted = [
        (each, snapshot.sequences[each.sequence.position].instants)
        for each in pictures
        if each.sequence.about.has_pictures
    ]
    start, share = 0.05 * bool(wanted), 0.9 if snapshot.contents.withheld else 1
    with verified([(each, instants.frame) for each, instants in wanted], portion(progress, 0, start)):
        sources = [_source(sequence, snapshot.contents, options) for sequence in snapshot.sequences]
        notes = unfinished.notes_on(whole, snapshot, target, options.include_undone)
        notes += [_on_tight_boxes(each) for each in snapshot.contents.sequences if options.tight_boxes]
        notes += _add_pictures(sources, wanted, options, [part for part in whole.parts if part.withheld])
        public = _write(snapshot, options, sources, notes, folder / "public", portion(progress, start, share), False)
        if snapshot.contents.withheld:
            _write(snapshot, options, sources, notes, folder / "withheld", portion(progress, share, 1), True)
    return "\n".join(summary(snapshot) + public)


def _on_tight_boxes(sequence: Recorded) -> str:
    if not sequence.detections:
        return f"{sequence.name} had no detections, so its 2D boxes are projected cuboids."
    return (
        f"The 2D boxes of {sequence.name} are tight, from the set of boxes “{sequence.detections}”. Each says whether"
        " it is detected, corrected by the detections around it, or only projected. Nobody has reviewed the matches."
    )


def _add_pictures(
    sources: list[DatasetSequence],
    wanted: list[tuple[ReleasedPictures, Instants]],
    options: Options,
    secret: list[FrozenPart],
) -> list[str]:
    """Returns what the user should know of them."""
    blurred, notes = [], []
    for pictures, instants in wanted:
        sequence, absent = pictures.sequence, pictures.absent(instants.frame)
        read: Pictures = pictures.read
        if options.blur_heads:
            blurred.append((heads := blurring.Heads(pictures, secret), instants))
            read = heads.blurring(read)
        sources[sequence.position] = replace(sources[sequence.position], pictures=read, absent=absent)
        if sequence.recording(0) is None:
            notes.append(
                f"The release has no checksums of {sequence.about.name}'s recordings, so they were not checked."
            )
        if lacking := ", ".join(f"{sequence.cameras[index].name} in {len(own):,}" for index, own in absent.items()):
            notes.append(
                f"Some cameras of {sequence.about.name} lack pictures: {lacking} of the {len(instants):,} frames."
                " A camera has no boxes where it has no picture."
            )
    return notes + (blurring.notes_on(blurred, secret) if blurred else [])


def _write(
    snapshot: Snapshot,
    options: Options,
    sources: list[DatasetSequence],
    notes: list[str],
    folder: Path,
    progress: Progress,
    answers: bool,
) -> list[str]:
    """Returns the writer's notes, and then the given ones."""
    contents, target, written = snapshot.contents, FORMATS[options.format], 0
    if answers and not target.needs_pictures:
        # The withheld labels go without the pictures, but must fit those of the public archive.
        sources = [replace(each, pictures=None) for each in sources]

    def advance(frames: int) -> None:
        nonlocal written
        written += frames
        progress("Writing the withheld labels" if answers else "Writing frames", 0.9 * written / whole.frame_count)

    parts = [
        Part(part.about.split, sources[part.about.sequence], part.instants, part.done.frame, part.left_out)
        for part in snapshot.parts
    ]
    whole = Dataset(contents.name, parts, contents.withheld, answers, advance)
    folder.mkdir()
    notes = list(dict.fromkeys(target.write(folder, whole))) + notes
    hidden = set() if answers else contents.withheld
    told = summary(snapshot, hidden) + notes
    about = f"Format: {options.title}. It cannot hold {target.lacks}." if target.lacks else f"Format: {options.title}."
    write_card(folder, snapshot, [about, *told], public=not answers)
    files = reporting(portion(progress, 0.9, 1), "Making checksums", _files_in(folder))
    checksums = {name: sha256(folder / name) for name in files}
    manifest = _manifest(snapshot, options, hidden) | {"notes": told, "sha256": checksums}
    (folder / "release.json").write_bytes(json.dumps(manifest, indent=1).encode() + b"\n")
    return notes


def _source(sequence: FrozenSequence, contents: Contents, options: Options) -> DatasetSequence:
    about = sequence.about
    return DatasetSequence(
        name=about.name,
        fps=about.fps,
        # Exported pictures and boxes are numbered by frame, so their clocks already agree.
        cameras=list(map(synchronised, sequence.cameras))
        if options.pictures or options.detections
        else sequence.cameras,
        classes={person.id: person.label for person in about.people},
        rows=sequence.rows,
        attributes={person.id: person.attributes for person in about.people},
        attribute_spans={person.id: person.attribute_spans for person in about.people if person.attribute_spans},
        region=sequence.region,
        mirrored=about.mirrored,
        detections=sequence.detections if options.detections and about.detections else None,
        embeddings=sequence.embeddings if options.embeddings and about.embeddings else None,
        is_person=contents.is_person,
        corrections=TightBoxes(sequence) if options.tight_boxes else None,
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
        name, cuboids, frames = split["name"], count_of(split["cuboids"], "cuboid"), count_of(split["frames"], "frame")
        tracks = tracks_in_words(split["people"], split["objects"])
        line = f"{name}: {cuboids} of {tracks} in {frames} ({split['done_frames']:,} marked done)."
        if split["proposed_cuboids"]:
            verb = "Included" if snapshot.contents.include_proposed else "Left out"
            line += f" {verb}: {count_of(split['proposed_cuboids'], 'proposed cuboid')} that nobody has reviewed."
        if split["frames_left_out"]:
            line += f" Left out: {count_of(split['frames_left_out'], 'frame that is', 'frames that are')} not done."
        if name in (hidden or ()):
            line = f"{name}: {frames}, whose labels are withheld."
        lines.append(line)
    return lines


def _files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def pack(folder: Path, archive: Path, progress: Progress) -> None:
    """Empties the folder as it goes, so that the disk need not hold everything twice."""
    # Nothing is compressed: machines differ in their zlib, and so would the bytes.
    with zipfile.ZipFile(archive, "w") as packed:
        for name in reporting(progress, "Packing", _files_in(folder)):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            entry.file_size = (folder / name).stat().st_size
            with (folder / name).open("rb") as source, packed.open(entry, "w") as target:
                shutil.copyfileobj(source, target, 2**20)
            (folder / name).unlink()
