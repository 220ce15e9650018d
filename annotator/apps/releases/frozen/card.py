"""An archive's README.md, which is the dataset's card, and its `statistics` folder."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from annotator.apps.releases.frozen.audit_wording import DEFINITIONS, METHOD, interval_of, outcome_of
from annotator.apps.releases.frozen.contents import Contents
from annotator.apps.releases.frozen.snapshot import Snapshot
from annotator.apps.releases.frozen.statistics import (
    SequenceStatistics,
    Statistics,
    counted_parts,
    statistics_of,
    tracks_in_words,
)
from annotator.vision.fields_of_view import LEAST_HEIGHT_PX
from annotator.wording import count_of

_ORIGINS = {
    "person": "placed by a person",
    "interpolated": "interpolated between keyframes",
    "model": "placed by a model",
    "import": "imported",
}


def text(value: object) -> str:
    """On one line, with nothing that Markdown would take for a link, a tag, a heading, a list or a table's edge."""
    plain = re.sub(r"[\\`*_\[\]<>|#&~$@]|:(?=//)|(?<=www)\.", r"\\\g<0>", " ".join(str(value).split()), flags=re.I)
    return re.sub(r"^(\d*)([-+=]|[.)](?= ))", r"\1\\\2", plain)


def _table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    cells = [[f"{cell:,}" if isinstance(cell, int) else text(cell) for cell in row] for row in [header, *rows]]
    return "\n".join(f"| {' | '.join(row)} |" for row in [cells[0], ["---"] * len(cells[0]), *cells[1:]])


def write_card(folder: Path, snapshot: Snapshot, notes: Sequence[str], *, public: bool) -> None:
    from annotator.apps.releases.frozen.charts import charts_of

    statistics, contents = statistics_of(snapshot, public=public), snapshot.contents
    (target := folder / "statistics").mkdir()
    files = {name: draw() for name, draw in charts_of(statistics, [each.name for each in contents.splits]).items()}
    files["statistics.json"] = json.dumps(asdict(statistics)).encode() + b"\n"
    # A sequence is given by its number, and a split's name starts with a letter or a digit: no cell is a formula.
    crowds, lengths = ["sequence,split,frame,people,done\n"], ["sequence,split,id,frames\n"]
    for part, tally in counted_parts(snapshot, public=public):
        start = f"{part.about.sequence + 1},{part.about.split}"
        rows = zip(part.instants.frame, tally.people, np.isin(part.instants.frame, part.done.frame), strict=True)
        crowds += (f"{start},{frame},{people},{int(done)}\n" for frame, people, done in rows)
        lengths += (f"{start},{number},{frames}\n" for number, frames in tally.lengths.items())
    files |= {"people-per-frame.csv": "".join(crowds).encode(), "track-lengths.csv": "".join(lengths).encode()}
    for name, content in files.items():
        (target / name).write_bytes(content)
    (folder / "README.md").write_bytes("\n\n".join(_blocks(snapshot, statistics, notes, public)).encode() + b"\n")


def _blocks(snapshot: Snapshot, statistics: Statistics, notes: Sequence[str], public: bool) -> Iterator[str]:
    contents, hidden = snapshot.contents, snapshot.contents.withheld if public else set()
    yield f"# {text(contents.name)}"
    if not public:
        yield "**This archive holds the withheld labels, and statistics that count them. Do not publish it.**"
    yield from (text(paragraph) for paragraph in re.split(r"\n\s*\n", contents.card.description) if paragraph.strip())
    if any(sequence.synthetic for sequence in contents.sequences):
        yield "**Synthetic:** " + text(", ".join(each.name for each in contents.sequences if each.synthetic))
    yield _table([cell.name for cell in statistics.row], [[cell.value for cell in statistics.row]])
    yield f"Duration and FPS are those of the released frames. Licence: {text(contents.card.licence or 'not stated')}."
    if undone := statistics.frames - statistics.done_frames:
        yield (
            f"**Not complete:** {undone:,} of {statistics.frames:,} frames were not marked done. Objects may be missing"
            " from them, so the counts below may be too low."
        )
    if proposed := statistics.states.get("proposed"):
        yield f"**Not reviewed:** {proposed:,} of {statistics.cuboids:,} positions are a model's proposals."
    yield "## Splits"
    yield _table(
        ["Split", "Sequence", "Range", "Frames", "Completely labelled", "People", "Positions"],
        [
            [part.split, contents.sequences[part.sequence].name, f"{part.first} to {part.last}", part.frames]
            + (["withheld"] * 3 if part.split in hidden else [part.done_frames, part.people, part.cuboids])
            for part in contents.parts
        ],
    )
    if contents.gap_s:
        yield f"At least {contents.gap_s:g} s lie between two splits of one sequence."
    yield from _audits(contents)
    yield "## This archive"
    yield "\n".join(f"- {text(note)}" for note in [*notes, "release.json has the SHA-256 of every file."])
    yield "## Statistics"
    if hidden:
        yield f"These leave out the withheld labels of {text(', '.join(sorted(hidden)))}."
    shared = f"People in more than one split: {statistics.shared_people:,}."
    yield (
        f"{tracks_in_words(statistics.people, statistics.objects)} at {count_of(statistics.cuboids, 'position')} in"
        f" {count_of(statistics.frames, 'frame')}, which make"
        f" {count_of(statistics.boxes, 'box', 'boxes')}."
        f" A frame has {count_of(statistics.mean_people, 'person', 'people')} on average, and at most"
        f" {statistics.most_people}. {'Any of them may also be in another split.' if hidden else shared}"
    )
    origins = [(_ORIGINS[name].capitalize(), count) for name, count in statistics.origins.items()]
    yield _table(["Origin", "Positions"], origins)
    yield _table(["Review", "Positions"], [(name.capitalize(), count) for name, count in statistics.states.items()])
    yield f"The median person is in {count_of(statistics.median_track_length, 'frame')}."
    yield "![Track lengths](statistics/track-lengths.svg)"
    for number, sequence in enumerate(statistics.sequences, start=1):
        yield from _sequence(number, sequence, contents.sequences[number - 1].calibration_version)


def _audits(contents: Contents) -> Iterator[str]:
    yield "## Errors in the labels"
    if not contents.audits:
        yield "No audit has measured them."
        return
    for audit in contents.audits:
        yield f"**{text(contents.sequences[audit.sequence].name)}:** {text(outcome_of(audit))}"
        rows = [
            (each.error.capitalize(), each.checks, each.found, each.unsure, f"{each.estimate:.1%}", interval_of(each))
            for each in audit.rates
            if each.checks
        ]
        yield _table(["Error", "Checks", "Found", "Unsure", "Rate", "95% interval"], rows)
    yield "\n".join(f"- {each}" for each in DEFINITIONS)
    yield f"{METHOD} The rates hold for an audit's range as a whole, and say nothing of other frames."


def _sequence(number: int, sequence: SequenceStatistics, calibration_version: int) -> Iterator[str]:
    coverage = sequence.coverage
    yield f"### Sequence {number}: {text(sequence.name)}"
    yield f"![People per frame](statistics/people-per-frame-{number}.svg)"
    yield _table(
        ["Camera", "Boxes", "Per frame"], [(each.name, each.boxes, each.per_frame) for each in sequence.cameras]
    )
    yield f"![Fields of view](statistics/fields-of-view-{number}.svg)"
    yield (
        f"By calibration version {calibration_version}, a place in"
        f" {'the labelled region' if coverage.region else 'the area between the views'} ({coverage.area_m2:,.0f} m²)"
        f" is seen by {count_of(coverage.mean_cameras, 'camera')} on average,"
        f" and {coverage.shares[0]:.0%} of it by none."
        f" Seen means that a person's waist is in the picture and they are at least {LEAST_HEIGHT_PX} px tall;"
        " walls are not known."
    )
