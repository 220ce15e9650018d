"""The page of whatever needs a calibrated sequence."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.sequences.selectors import sequence_for
from annotator.server.pages import home


def editor(request: HttpRequest, sequence_id: int) -> HttpResponse:
    if not sequence_for(signed_in(request), sequence_id, Action.VIEW).calibrated:
        return redirect(f"/sequences/{sequence_id}/setup/")
    return home(request)
