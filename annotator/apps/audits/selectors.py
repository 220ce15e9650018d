"""Reading audits."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.db.models import Count, QuerySet

from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.audits.classes import classes_in, classes_of
from annotator.apps.audits.models import Audit, Check
from annotator.apps.audits.staleness import is_stale
from annotator.apps.labels.models import END, Edit
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import sequences_of
from annotator.server.rest import version_of
from annotator.vision.audit.estimation import Assessment, AuditState, Judgement, Unit


@dataclass(frozen=True)
class AuditResult:
    """How an audit stands. Each part is read when it is first asked for."""

    audit: Audit

    @cached_property
    def assessment(self) -> Assessment:
        audit = self.audit
        counts = audit.checks.values_list("unit", "judgement").annotate(count=Count("pk"))
        answers = Counter({(Unit(unit), Judgement(judgement)): count for unit, judgement, count in counts})
        return Assessment(audit.bound, audit.positions / audit.frame_count / len(audit.patches), audit.earlier, answers)

    @cached_property
    def state(self) -> AuditState:
        return AuditState.STALE if is_stale(self.audit) else self.assessment.state

    @property
    def classes(self) -> list[str]:
        return classes_of(self.audit)

    @cached_property
    def unchecked_classes(self) -> list[str]:
        """Those that neither this audit checks, nor another that has passed and has all its frames."""
        audit = self.audit
        missing = [name for name in classes_in(audit.sequence, audit.first, audit.last) if name not in self.classes]
        others = audit.sequence.audits.filter(first__lte=audit.first, last__gte=audit.last)
        for other in map(AuditResult, others if missing else ()):
            if not set(missing).isdisjoint(other.classes) and other.state is AuditState.PASSED:
                missing = [name for name in missing if name not in other.classes]
        return missing

    @cached_property
    def last_check(self) -> Check | None:
        return self.audit.checks.select_related("author").order_by("pk").last()

    @property
    def version(self) -> int:
        return version_of([self.audit.bound, self.last_check and self.last_check.pk])

    @property
    def auditors(self) -> list[str]:
        return sorted(self.audit.checks.values_list("author__username", flat=True).distinct())

    @cached_property
    def done_edit(self) -> Edit | None:
        """The one that marked its range done, unless that was undone."""
        later = self.audit.sequence.edits.filter(revision__gt=self.audit.revision, edit=None)
        own = later.filter(change__kind="audit", change__audit=self.audit.pk)
        return own.defer("steps").select_related("author").order_by("revision").last()


def audit_for(user: User, audit_id: int, action: Action) -> Audit:
    audit = Audit.objects.filter(pk=audit_id, sequence__in=sequences_of(user)).select_related("sequence").first()
    require(user, audit.sequence.project_id if audit else None, action)
    assert audit
    return audit


def audits_of(sequence: Sequence, first: int = 0, last: int = END) -> QuerySet[Audit]:
    """Those that overlap the range, newest first."""
    return sequence.audits.filter(first__lte=last, last__gte=first).order_by("-pk")


def latest_audit(sequence: Sequence) -> AuditResult | None:
    audit = audits_of(sequence).first()
    return AuditResult(audit) if audit else None


def results_in(sequence: Sequence, first: int = 0, last: int = END) -> list[AuditResult]:
    """Of the audits that were begun, newest first. A stale one is left out once later ones have checked all of it."""
    results: list[AuditResult] = []
    for audit in audits_of(sequence, first, last).filter(begun=True):
        wider = (later for later in results if later.audit.first <= audit.first and audit.last <= later.audit.last)
        repeated = {name for later in wider for name in later.classes}.issuperset(classes_of(audit))
        if not ((result := AuditResult(audit)).state is AuditState.STALE and repeated):
            results.append(result)
    return results
