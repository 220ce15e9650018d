"""An auditor at the API."""

from annotator.apps.audits.models import Audit, Check
from annotator.apps.audits.selectors import AuditResult
from tests.apps.releases.staging import Curator


def answer_clean(audit_id, user, but=0):
    """All the checks that are left, but for the last few, without drawing them."""
    audit = Audit.objects.get(pk=audit_id)
    upcoming = AuditResult(audit).assessment.upcoming(10_000)
    answers = upcoming[: len(upcoming) - but]
    Check.objects.bulk_create(Check(audit=audit, unit=u, index=i, judgement="right", author=user) for u, i in answers)
    Audit.objects.filter(pk=audit_id).update(begun=True)


class Auditor(Curator):
    def begin(self, **form):
        response = self.post("audits/", form)
        assert response.status_code == 201, response.content
        self.audit = response.json()["id"]
        return response.json()

    def send(self, method, route="", status=200, **body):
        response = getattr(self.http, method)(f"/api/audits/{self.audit}/{route}", body or None, format="json")
        assert response.status_code == status, response.content
        return response.json()

    def state(self):
        return self.get("audits/")[0]["state"]

    def answer(self, judgement, unit="stretch", status=200):
        index = Check.objects.filter(audit=self.audit, unit=unit).count()
        return self.send("post", "answers/", status, unit=unit, index=index, judgement=judgement)

    def passes(self, **form):
        self.begin(**form)
        answer_clean(self.audit, self.user)
