"""An audit's result in words, for the release's check, its page and its card."""

from annotator.apps.releases.frozen.contents import AuditEntry, RateEntry
from annotator.data.classes import PERSON
from annotator.wording import count_of

DEFINITIONS = [
    "False: the share of labelled positions that are on no object of their class, or on one that has another label.",
    "Missed: the visible objects without a label, for each labelled position. The checks are patches of ground in one"
    " frame, and several such objects in one patch count once.",
    "Identity: the share of labelled positions whose track is on another object within 1 s of them, or at a second"
    " moment drawn at random from that track. One object with two numbers is not counted.",
]
METHOD = (
    "An audit shows a random sample of the labels to the users that it names. Its intervals are two-sided 95%"
    " Clopper-Pearson intervals, whose upper end takes unsure answers for errors. To pass, each rate must be under the"
    " bound in a one-sided test at 95%, so an interval can end a little above the bound."
)
_OUTCOMES = {
    "passed": "passed, with every error rate under {bound}",
    "failed": "failed to show that every error rate is under {bound}",
    "in_progress": "is not finished",
    "stale": "is stale: the labels or the calibration changed after it began, so it measured other labels",
}


def interval_of(rate: RateEntry) -> str:
    return f"{rate.low:.1%} to {rate.high:.1%}"


def _classes_of(audit: AuditEntry) -> str:
    names = ["people" if name == PERSON else name for name in audit.classes]
    return f"Classes checked together: {', '.join(names)}." if len(names) > 1 else f"Class checked: {names[0]}."


def outcome_of(audit: AuditEntry) -> str:
    outcome = _OUTCOMES[audit.state].format(bound=f"{audit.bound:.0%}")
    sentences = [
        f"The audit of frames {audit.first} to {audit.last} {outcome}.",
        _classes_of(audit),
        f"Checked by {', '.join(audit.auditors) or 'nobody'} on {audit.date}, with the seed {audit.seed}.",
        audit.earlier and f"{count_of(audit.earlier, 'earlier audit')} of these frames did not pass.",
        audit.marked_done and "The frames were marked done because of this audit, not by watching them.",
        not audit.whole and audit.state != "stale" and "Only a part of the audited labels is in the release.",
    ]
    return " ".join(each for each in sentences if isinstance(each, str))


def summary_of(audit: AuditEntry) -> str:
    rates = (f"{rate.error} {rate.estimate:.1%} ({interval_of(rate)})" for rate in audit.rates if rate.checks)
    listed = ", ".join(rates)
    return outcome_of(audit) + (f" Errors, with 95% intervals: {listed}." if listed else "")
