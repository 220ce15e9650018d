"""The few pages that the server renders. The rest is drawn by the front end."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET, require_safe

from annotator.apps.accounts.authentication import PASSWORD_BACKEND, signed_in, user_of_link
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.apps.sequences.selectors import sequence_for


@require_safe
@never_cache
@ensure_csrf_cookie
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "annotator/app.html")


def project(request: HttpRequest, project_id: int) -> HttpResponse:
    project_for(signed_in(request), project_id, Action.VIEW)
    return home(request)


def editor(request: HttpRequest, sequence_id: int) -> HttpResponse:
    if not sequence_for(signed_in(request), sequence_id, Action.VIEW).calibrated:
        return redirect(f"/sequences/{sequence_id}/setup/")
    return home(request)


@login_not_required
@require_GET
@never_cache
def sign_in_by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    if user := user_of_link(user_id, token):
        login(request, user, PASSWORD_BACKEND)
    elif request.user.pk != user_id:
        return render(request, "annotator/sign_in.html", {"link_is_spent": True}, status=403)
    target = request.GET.get("next", "/")
    return redirect(target if target.startswith("/") and url_has_allowed_host_and_scheme(target, None) else "/")
