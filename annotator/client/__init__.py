"""Scripting a server from Python: see docs/reference/client.md."""

from annotator.client.errors import ClientError, Conflict, JobFailed, Question, Refused, Unreachable
from annotator.client.jobs import Job
from annotator.client.labels import Labels
from annotator.client.projects import Project, connect
from annotator.client.releases import Release
from annotator.client.sequences import Sequence
from calibration.errors import InputError

__all__ = [
    "ClientError",
    "Conflict",
    "InputError",
    "Job",
    "JobFailed",
    "Labels",
    "Project",
    "Question",
    "Refused",
    "Release",
    "Sequence",
    "Unreachable",
    "connect",
]
