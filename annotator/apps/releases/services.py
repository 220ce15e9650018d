"""Starting the jobs that freeze and export, exporting into a folder, and the leaderboard."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction

from annotator.apps.accounts.models import Project
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.accounts.services import clean_name
from annotator.apps.jobs import services as jobs
from annotator.apps.jobs.models import Job
from annotator.apps.labels.withheld import Withheld, listed, withheld_in
from annotator.apps.releases import checks, freezing, selectors
from annotator.apps.releases.frozen import result_files, scoring
from annotator.apps.releases.frozen.exporting import Options, checked, pack, require_boxes_for_tightening, write_release
from annotator.apps.releases.frozen.unfinished import require_finished
from annotator.apps.releases.models import Entry, Export, Release
from annotator.apps.releases.planning import PlannedRelease
from annotator.apps.releases.recordings import pictures_of
from annotator.apps.releases.splits import PlannedSplit, Range, ReleasePlan
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import detection_sets_of
from annotator.formats.registry import FORMATS
from annotator.server.arguments import picked
from annotator.vision.progress import Progress, portion
from calibration.errors import InputError

_UNFINISHED = ".unfinished-"


class SplitRange(TypedDict):
    name: str
    first: int
    last: int


@dataclass(frozen=True)
class ExportRequest(Options):
    """For one sequence as it is now, of which it makes a release of its own."""

    splits: list[SplitRange] = field(default_factory=list)
    include_proposed: bool = False
    only_done: bool = False

    def plan(self, sequence: Sequence) -> ReleasePlan:
        splits = [
            PlannedSplit(
                name=each["name"], ranges=[Range(sequence=sequence.pk, first=each["first"], last=each["last"])]
            )
            for each in self.splits
        ]
        return ReleasePlan(
            sequences=[sequence.pk],
            splits=splits,
            include_proposed=self.include_proposed,
            include_undone=not self.only_done,
        )

    def check(self, sequence: Sequence) -> None:
        """What can be refused before anything is frozen."""
        if self.only_done and self.include_undone:
            raise InputError("--only-done leaves out the frames that --include-undone keeps; give one of them")
        if self.tight_boxes:
            require_boxes_for_tightening(FORMATS[self.format], detection_sets_of(sequence).exists())
        planned = PlannedRelease(sequence.project, self.plan(sequence))
        planned.require_labels()
        for part in () if self.include_undone else planned.parts:
            require_finished(FORMATS[self.format], part, sequence.name, self.include_proposed, frozen=False)


def start_export(sequence: Sequence, author: User, request: ExportRequest) -> Job:
    request.check(sequence)
    return jobs.start("export", sequence, author, asdict(request))


def freeze_job(
    project: Project, author: User, name: str, plan: ReleasePlan
) -> tuple[str, Sequence, User, dict[str, Any]]:
    """The arguments with which to start or run the job, once it is known to have something to freeze."""
    name, planned = freezing.free_name(project, name), PlannedRelease(project, plan)
    checks.require_as_checked(planned)
    planned.require_labels()
    return "freeze", planned.standings[0].sequence, author, {"name": name, "plan": plan.model_dump()}


def start_release_export(release: Release, author: User, options: Options) -> Job:
    options = checked(options, selectors.snapshot_of(release))
    return jobs.start("export", release.sequence, author, {"release": release.pk} | asdict(options))


def start_video(release: Release, author: User, part: int, blur_heads: bool) -> Job:
    parts = selectors.snapshot_of(release).parts
    if part >= len(parts):
        raise InputError(f"the release's parts are numbered from 0 to {len(parts) - 1}")
    arguments = {
        "release": release.pk,
        "part": part,
        "blur_heads": blur_heads and parts[part].sequence.about.has_pictures,
    }
    return jobs.start("preview_video", release.sequence, author, arguments)


def write_sequence(
    sequence: Sequence, request: ExportRequest, scratch: Path, progress: Progress
) -> tuple[freezing.StagedSnapshot, Options, str]:
    """Into `scratch / "public"`. Also returns what was written, and what was left out."""
    request.check(sequence)
    extras = freezing.Extras.DETECTIONS if request.tight_boxes else freezing.Extras.NONE
    if request.blur_heads or request.detections or request.embeddings:
        extras = freezing.Extras.ALL
    labels_alone = not (request.pictures or FORMATS[request.format].needs_pictures)
    freezing_share = 0.4 if labels_alone else 0.1
    plan, step = request.plan(sequence), portion(progress, 0, freezing_share)
    draft = freezing.freeze(sequence.project, sequence.name, plan, scratch / "snapshot", step, extras, labels_alone)
    options = checked(picked(Options, vars(request)), draft.snapshot)
    pictures = pictures_of(draft.snapshot, draft.calibrations) if options.pictures else []
    notes = write_release(draft.snapshot, options, pictures, scratch, portion(progress, freezing_share, 1))
    withheld, frames = withheld_in(sequence.project), draft.snapshot.sequences[0].instants.frame
    if releases := listed(each.release for each in withheld.ranges if Withheld([each]).covers(sequence, frames).any()):
        notes += f"\nSome of these labels are withheld by {releases}: do not publish them."
    return draft, options, notes


def write_frozen(release: Release, options: Options, scratch: Path, progress: Progress) -> str:
    """Into `scratch / "public"` and, for labels that are withheld, `scratch / "withheld"`."""
    snapshot = selectors.snapshot_of(release)
    options, calibrations = checked(options, snapshot), (each.calibration for each in selectors.members_of(release))
    pictures = pictures_of(snapshot, calibrations) if options.pictures else []
    return write_release(snapshot, options, pictures, scratch, progress)


def _require_free(out: Path) -> None:
    taken = out.is_dir() and any(not entry.name.startswith(_UNFINISHED) for entry in out.iterdir())
    if taken or (out.exists() and not out.is_dir()):
        raise InputError("something is already there; export into a new or empty folder", out)


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    """On the disk that the export goes to. If it fails, a folder that was made for it goes too."""
    made = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=_UNFINISHED) as scratch:
            yield Path(scratch)
    finally:
        if made:
            with suppress(OSError):
                folder.rmdir()


def _fill(out: Path, files: Path) -> None:
    """The manifest comes last, so a folder that has it is whole."""
    out.mkdir(exist_ok=True)
    for entry in sorted(files.iterdir(), key=lambda entry: entry.name == "release.json"):
        shutil.move(entry, out / entry.name)
    for left_by_a_kill in out.glob(f"{_UNFINISHED}*"):
        if not files.is_relative_to(left_by_a_kill):
            shutil.rmtree(left_by_a_kill)


def export_to_folder(sequence: Sequence, author: User, request: ExportRequest, out: Path, progress: Progress) -> str:
    """The folder gets the whole export or none of it, and the release is kept only in the first case."""
    _require_free(out := out.resolve())
    with _scratch_in(out) as scratch:
        draft, _, summary = write_sequence(sequence, request, scratch, progress)
        freezing.publish(draft, author, uuid.uuid4(), automatic=True)
        _fill(out, scratch / "public")
    return summary


def export_release(release: Release, options: Options, out: Path, progress: Progress) -> tuple[str, list[Path]]:
    """Into a folder or, by its name, a zip. Withheld labels go beside it. Returns the summary and those paths."""
    out = out.resolve()
    zipped = out.suffix.lower() == ".zip"
    targets = {"public": out}
    if any(split["withheld"] for split in release.splits):
        targets["withheld"] = out.with_stem(f"{out.stem}-withheld") if zipped else out.with_name(f"{out.name}-withheld")
    for target in targets.values():
        if zipped and target.exists():
            raise InputError("something is already there; export under a new name", target)
        _require_free(target)
    with _scratch_in(out.parent if zipped else out) as scratch:
        summary = write_frozen(release, options, scratch, portion(progress, 0, 0.9 if zipped else 1))
        for name in targets if zipped else ():
            pack(scratch / name, scratch / f"{name}.zip", portion(progress, 0.9, 1))
        # The withheld labels first, since their draft lies in the public folder.
        for name, target in reversed(targets.items()):
            if zipped:
                (scratch / f"{name}.zip").rename(target)
            else:
                _fill(target, scratch / name)
    return summary, list(targets.values())


def remove_export(export: Export) -> None:
    """To free the disk. The release gives the same bytes again."""
    sequence, folder = export.release.sequence, export.folder
    with transaction.atomic():
        sequence.jobs.filter(result_file__startswith=folder.relative_to(sequence.folder).as_posix()).update(
            result_file=""
        )
        export.delete()
    shutil.rmtree(folder, ignore_errors=True)


def add_entry(
    release: Release,
    author: User,
    split: str,
    name: str,
    files: Mapping[str, Path],
    scored_class: str | None = None,
    classes: Mapping[str, str] | None = None,
) -> Entry:
    """`files` are by the names that their owner knows: a tracks CSV for each sequence, or a zip or folder of those."""
    name, snapshot = clean_name(name, "result"), selectors.snapshot_of(release)
    with tempfile.TemporaryDirectory() as scratch:
        metrics = scoring.score(
            snapshot, split, result_files.opened(files, split, Path(scratch)), scored_class, classes
        )
    return release.entries.create(split=split, name=name, author=author, metrics=metrics)


def remove_entry(entry: Entry, user: User) -> None:
    if entry.author != user and Action.EXPORT not in require(user, entry.release.project_id, Action.VIEW).can:
        raise PermissionDenied("Only a curator can remove somebody else's result.")
    entry.delete()
