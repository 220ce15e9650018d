"""Leaving the frames that are not done out of a format whose readers would take them for complete."""

import numpy as np

from annotator.apps.releases.frozen.contents import PartEntry
from annotator.apps.releases.frozen.snapshot import FrozenPart, Snapshot
from annotator.formats.registry import FORMATS, Format
from calibration.arrays import Ints
from calibration.errors import InputError


def require_finished(target: Format, part: PartEntry, sequence: str, include_proposed: bool, *, frozen: bool) -> None:
    """By the counts alone, so that an export is refused before it starts."""
    if not (target.marks_done or part.done_frames or (include_proposed and part.proposed_cuboids)):
        raise _nothing_left(target, part, sequence, frozen)


def _nothing_left(target: Format, part: PartEntry, sequence: str, frozen: bool) -> InputError:
    able = ", ".join(each.name for each in FORMATS.values() if each.marks_done and not each.needs_pictures)
    anew = " in a new release" * frozen
    proposals = f", include the proposals{anew} (--include-proposed)" * bool(part.proposed_cuboids)
    return InputError(
        f"no frame with labels is done in the split {part.split} ({sequence}, frames {part.first}-{part.last}), and"
        f" {target.title} cannot mark a frame as unfinished, so its readers would take unlabelled objects for absent."
        f" Mark the finished frames done{' and freeze a new release' * frozen}, include the frames that are not done"
        f" (--include-undone){proposals}, or choose a format that marks them: {able}"
    )


def without_unfinished(snapshot: Snapshot, target: Format) -> Snapshot:
    """The frames that are done stay. So does every frame of a part whose proposals are included."""
    if target.marks_done or all(len(part.done) == len(part.instants) for part in snapshot.parts):
        return snapshot
    proposed = snapshot.contents.include_proposed
    parts, frames, ids = zip(*(_finished(part, target, proposed) for part in snapshot.parts), strict=True)

    def gathered(columns: tuple[Ints, ...], position: int) -> Ints:
        return np.concatenate([own for own, part in zip(columns, parts, strict=True) if part.sequence == position])

    sequences = []
    for position, about in enumerate(snapshot.contents.sequences):
        present = set(gathered(ids, position).tolist())
        sequences.append(about.model_copy(update={"people": [each for each in about.people if each.id in present]}))
    contents = snapshot.contents.model_copy(update={"parts": list(parts), "sequences": sequences})
    return snapshot.narrowed("finished", contents, [gathered(frames, position) for position in range(len(sequences))])


def _finished(part: FrozenPart, target: Format, include_proposed: bool) -> tuple[PartEntry, Ints, Ints]:
    """Its counts, its frames and its ids."""
    frames, ids, cuboids = [], np.empty(0, np.int64), 0
    wanted = part.instants if include_proposed and part.about.proposed_cuboids else part.done
    for instants, rows in part.windows():
        kept = np.isin(instants.frame, wanted.frame)
        frames.append(instants.frame[kept])
        own = rows.at(instants[kept]).tracks.id
        ids, cuboids = np.union1d(ids, own), cuboids + len(own)
    about, count = part.about, sum(map(len, frames))
    if not cuboids:
        raise _nothing_left(target, about, part.sequence.about.name, frozen=False)
    people = int(part.sequence.are_people(ids).sum())
    counts = {"frames": count, "people": people, "objects": len(ids) - people, "cuboids": cuboids}
    left_out = about.frames_left_out + about.frames - count
    return about.model_copy(update=counts | {"frames_left_out": left_out}), np.concatenate(frames), ids


def notes_on(whole: Snapshot, written: Snapshot, target: Format, include_undone: bool) -> list[str]:
    if target.marks_done:
        return []
    notes, count = [], sum(len(part.instants) for part in written.parts)
    if count < sum(len(part.instants) for part in whole.parts):
        notes.append(
            f"{target.title} cannot mark a frame as unfinished, so the frames that are not done are left out, as if"
            " they had not been recorded. --include-undone keeps them."
        )
    if undone := count - sum(len(part.done) for part in written.parts):
        why = "" if include_undone else " They are kept because the proposals are included (--include-proposed)."
        notes.append(
            f"{undone:,} of the {count:,} frames are not done, and the readers of {target.title} will take them for"
            f" complete: this is no ground truth.{why}"
        )
    return notes
