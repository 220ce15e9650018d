from typing import Any

from annotator.apps.accounts.roles import Action
from annotator.apps.audits import selectors, services
from annotator.apps.audits import serializers as shapes
from annotator.apps.audits.evidence import Checks
from annotator.apps.audits.models import Audit
from annotator.apps.audits.selectors import AuditResult
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.server.bulk import one_moment
from annotator.server.rest import BaseQuery
from annotator.server.views import View, endpoint
from annotator.vision.audit.estimation import AuditState

_MOST_LISTED = 100


class AuditView(View):
    access = staticmethod(selectors.audit_for)


def _with_next_checks(audit: Audit) -> dict[str, Any]:
    with one_moment():
        if (result := AuditResult(audit)).state is not AuditState.IN_PROGRESS:
            return {"audit": result, "checks": []}
        checks = Checks(audit)
        return {"audit": result, "checks": [checks.shown(*each) for each in result.assessment.upcoming(2)]}


class AuditsView(SequenceView):
    @endpoint(Action.VIEW, answer=shapes.AuditSerializer, many=True, operation_id="audits_list")
    def get(self, sequence: Sequence) -> object:
        """List a sequence's audits, newest first."""
        return [AuditResult(audit) for audit in selectors.audits_of(sequence)[:_MOST_LISTED]]

    @endpoint(Action.EDIT, body=shapes.AuditStartSerializer, answer=shapes.AuditSerializer, status=201)
    def post(self, sequence: Sequence, **form: Any) -> object:
        """Start an audit of a range, by default of all frames.

        If an audit of just that range is in progress or has passed, that one goes on with the given bound.
        """
        return AuditResult(services.start(sequence, **form))


class AuditDetailView(AuditView):
    @endpoint(Action.VIEW, answer=shapes.UpcomingChecksSerializer)
    def get(self, audit: Audit) -> object:
        """Read an audit's result, and its next checks."""
        return _with_next_checks(audit)

    @endpoint(Action.EDIT, body=shapes.AuditBoundSerializer, answer=shapes.UpcomingChecksSerializer)
    def put(self, audit: Audit, **form: Any) -> object:
        """Choose another bound. The answers so far count towards it."""
        return _with_next_checks(services.set_bound(audit, **form))


class AuditAnswersView(AuditView):
    @endpoint(Action.EDIT, body=shapes.AuditAnswerSerializer, answer=shapes.UpcomingChecksSerializer)
    def post(self, audit: Audit, **form: Any) -> object:
        """Answer the next check."""
        services.answer(audit, self.user, **form)
        return _with_next_checks(audit)

    @endpoint(Action.EDIT, query=BaseQuery, answer=shapes.UpcomingChecksSerializer)
    def delete(self, audit: Audit, base: int | None = None) -> object:
        """Take back the last answer, if it is yours."""
        services.take_back(audit, self.user, base)
        return _with_next_checks(audit)


class AuditDoneView(AuditView):
    @endpoint(Action.APPROVE, body=BaseQuery, answer=shapes.UpcomingChecksSerializer)
    def post(self, audit: Audit, base: int | None = None) -> object:
        """Accept the proposals in a passed audit's range, and mark its frames done."""
        services.finish_range(audit, self.user, base)
        return _with_next_checks(audit)

    @endpoint(Action.APPROVE, answer=shapes.UpcomingChecksSerializer)
    def delete(self, audit: Audit) -> object:
        """Undo your marking of an audit's range as done."""
        services.reopen_range(audit, self.user)
        return _with_next_checks(audit)
