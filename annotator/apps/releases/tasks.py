"""The jobs `freeze`, `export` and `preview_video`. Each works out of sight, and shows its result in one step."""

import hashlib
import json
import shutil
import uuid
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from annotator.apps.jobs.runner import Attempt
from annotator.apps.releases import freezing, selectors, services
from annotator.apps.releases.frozen import blurring, preview
from annotator.apps.releases.frozen.exporting import Options, pack, summary
from annotator.apps.releases.frozen.pictures import Pictures, ReleasedPictures, verified
from annotator.apps.releases.frozen.snapshot import sha256
from annotator.apps.releases.models import Export, Release
from annotator.apps.releases.recordings import recordings_of
from annotator.apps.releases.splits import ReleasePlan
from annotator.formats.datasets.layout import plain
from annotator.server.arguments import picked
from calibration.errors import InputError


def _scratch(attempt: Attempt) -> Path:
    """Each attempt has its own, since a worker that has lost the job may not have stopped yet."""
    shutil.rmtree(attempt.job.scratch, ignore_errors=True)
    (scratch := attempt.job.scratch / str(attempt.job.claim)).mkdir(parents=True)
    return scratch


def _key(attempt: Attempt) -> uuid.UUID:
    return uuid.uuid5(attempt.job.sequence.key, str(attempt.job.pk))


def _release(attempt: Attempt) -> Release:
    if release := selectors.live_releases().filter(pk=attempt.job.arguments["release"]).first():
        return release
    raise InputError("the release has been deleted")


def freeze(attempt: Attempt) -> None:
    job = attempt.job
    name, plan = job.arguments["name"], ReleasePlan.model_validate(job.arguments["plan"])
    draft = freezing.freeze(job.sequence.project, name, plan, _scratch(attempt) / "snapshot", attempt.report)
    with attempt.holding():
        attempt.finish("\n".join([f"Froze {name}.", *summary(draft.snapshot)]))
        freezing.publish(draft, job.author, _key(attempt))


def export(attempt: Attempt) -> None:
    """Of a release or, with none named, of the job's sequence."""
    job, scratch, draft = attempt.job, _scratch(attempt), None
    if "release" in job.arguments:
        options = picked(Options, job.arguments)
        name = (release := _release(attempt)).name
        notes = services.write_frozen(release, options, scratch, attempt.part(0, 0.9))
    else:
        name, request = job.sequence.name, services.ExportRequest(**job.arguments)
        draft, options, notes = services.write_sequence(job.sequence, request, scratch, attempt.part(0, 0.9))
    stem, files = f"{plain(name) or 'release'}-{options.format}", []
    for folder, suffix, share in (("public", "", (0.9, 0.99)), ("withheld", "-withheld", (0.99, 1))):
        if (scratch / folder).exists():
            pack(scratch / folder, archive := scratch / f"{stem}{suffix}.zip", attempt.part(*share))
            files.append(_described(archive, withheld=bool(suffix)))
    with attempt.holding():
        release = freezing.publish(draft, job.author, _key(attempt), automatic=True) if draft else _release(attempt)
        _show(attempt, release, asdict(options), scratch, title=options.title, notes=notes, files=files)


def preview_video(attempt: Attempt) -> None:
    release, scratch, arguments = _release(attempt), _scratch(attempt), attempt.job.arguments
    part = selectors.snapshot_of(release).parts[arguments["part"]]
    sequence, split = part.sequence, part.about.split
    calibration = selectors.members_of(release)[sequence.position].calibration
    released = ReleasedPictures(sequence, recordings_of(calibration))
    pictures: Pictures = partial(released.read, max_width=preview.tile_width(sequence.cameras))
    notes = [f"It shows the labels of {split}, which are withheld: do not publish it."] * part.withheld
    if arguments["blur_heads"]:
        heads = blurring.Heads(released, [])
        pictures, notes = heads.blurring(pictures), notes + blurring.notes_on([(heads, part.instants)], [])
    words = [plain(release.name) or "release", plain(sequence.about.name), plain(split), "withheld" * part.withheld]
    video = scratch / f"{'-'.join(filter(None, words))}.mp4"
    with verified([(released, part.instants.frame)], attempt.part(0, 0.05)):
        preview.write_preview(video, part, pictures, attempt.part(0.05, 1))
    title = f"Preview of {sequence.about.name}, {split}" + ", with heads blurred" * arguments["blur_heads"]
    files, options = [_described(video, part.withheld)], {name: arguments[name] for name in ("part", "blur_heads")}
    with attempt.holding():
        _show(attempt, _release(attempt), options, scratch, title=title, notes="\n".join(notes), files=files)


def _described(path: Path, withheld: bool) -> dict[str, Any]:
    return {"name": path.name, "size": path.stat().st_size, "sha256": sha256(path), "withheld": withheld}


def _show(attempt: Attempt, release: Release, options: dict[str, object], scratch: Path, **described: Any) -> None:
    """Call it while holding the job. `described` has an export's `title`, `notes` and `files`."""
    slot = hashlib.sha256(json.dumps(options, sort_keys=True).encode()).hexdigest()[:16]
    export = Export.objects.update_or_create(release=release, slot=slot, defaults=described)[0]
    export.folder.mkdir(parents=True, exist_ok=True)
    paths = [(scratch / file["name"]).replace(export.folder / file["name"]) for file in export.files]
    attempt.finish(export.notes or f"{export.title}.", paths[0].relative_to(release.sequence.folder).as_posix())
