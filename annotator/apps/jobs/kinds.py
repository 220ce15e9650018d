"""Every kind of job. Handlers are named, not imported, so that the web process never loads torch."""

from dataclasses import dataclass

from annotator.apps.accounts.roles import Action

# Each has its own worker, so that an export does not wait hours behind a detector.
LONG, SHORT, PREVIEWS = QUEUES = ("long", "short", "previews")


@dataclass(frozen=True)
class Kind:
    # Takes a `running.Attempt`, and ends by calling its `finish`.
    handler: str
    queue: str
    needs: Action
    # Takes the job, and gives its `Subject`. It may read the releases of the job's sequence, which a list has fetched.
    subject: str = ""


@dataclass(frozen=True)
class Subject:
    """What a job works on."""

    title: str = ""
    # It is in the trash, so the job's file is not given out.
    hidden: bool = False


KINDS = {
    "propose": Kind("annotator.apps.runs.tasks.propose", LONG, Action.PROPOSE),
    "detect": Kind("annotator.apps.runs.tasks.detect", LONG, Action.PROPOSE),
    "train_detector": Kind("annotator.apps.runs.tasks.train_detector", LONG, Action.PROPOSE),
    "fine_tune": Kind("annotator.apps.runs.tasks.fine_tune", LONG, Action.PROPOSE),
    "train_reid": Kind("annotator.apps.appearance.tasks.train", LONG, Action.PROPOSE),
    "embed": Kind("annotator.apps.appearance.tasks.embed", LONG, Action.EDIT),
    "refine": Kind("annotator.apps.calibrations.tasks.refine_from_people", LONG, Action.CALIBRATE),
    "freeze": Kind(
        "annotator.apps.releases.tasks.freeze", SHORT, Action.EXPORT, "annotator.apps.releases.job_subjects.freeze"
    ),
    "preview_video": Kind(
        "annotator.apps.releases.tasks.preview_video",
        PREVIEWS,
        Action.EXPORT,
        "annotator.apps.releases.job_subjects.preview_video",
    ),
    "export": Kind(
        "annotator.apps.releases.tasks.export", SHORT, Action.EXPORT, "annotator.apps.releases.job_subjects.export"
    ),
    "previews": Kind("annotator.apps.jobs.tasks.make_previews", PREVIEWS, Action.CALIBRATE),
}
# The handlers of work that a job shares out; see `subtasks`.
SUBTASKS = {
    "search_clip": "annotator.apps.runs.detection.searching.search_clip",
    "embed_crops": "annotator.apps.appearance.shared_embedding.embed_crops",
    "track_window": "annotator.apps.runs.shared_windows.track_window",
}
