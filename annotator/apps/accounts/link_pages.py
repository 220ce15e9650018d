"""The pages behind an invitation's link and a reset's. Only their forms use a link up, so a chat's preview does not."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotator.apps.accounts import invitations, passwords
from annotator.apps.accounts.access_api import PasswordChangeSerializer
from annotator.apps.accounts.authentication import PASSWORD_BACKEND
from annotator.server.failures import Failure, tell
from calibration.errors import InputError

_SPENT = Failure(404, "This link no longer works", "It has been used or revoked, or has expired. Ask for a new one.")


def _new_password(request: HttpRequest) -> str:
    password = request.POST.get("password", "")
    if password != request.POST.get("again"):
        raise InputError("the two passwords differ")
    if not PasswordChangeSerializer(data={"new": password}).is_valid():
        raise InputError("that password is empty, too long, or not text")
    return password


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation, error = invitations.invitation_of(secret), ""
    if invitation is None:
        return tell(request, _SPENT)
    user, username = request.user if isinstance(request.user, User) else None, request.POST.get("username")
    if request.method == "POST":
        try:
            if user and username is None:
                invitations.accept(invitation, user)
            else:
                newcomer = invitations.accept_as_newcomer(invitation, username or "", _new_password(request))
                login(request, newcomer, PASSWORD_BACKEND)
            return redirect("/")
        except InputError as refusal:
            error = str(refusal)
    context = {"invitation": invitation, "user": user, "username": username, "error": error, "path": request.path}
    return render(request, "annotator/join.html", context, status=400 if error else 200)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def reset(request: HttpRequest, secret: str) -> HttpResponse:
    begun, error = passwords.reset_of(secret), ""
    if begun is None:
        return tell(request, _SPENT)
    if request.method == "POST":
        try:
            login(request, passwords.finish_reset(begun, _new_password(request)), PASSWORD_BACKEND)
            return redirect("/")
        except InputError as refusal:
            error = str(refusal)
    return render(request, "annotator/reset.html", {"reset": begun, "error": error}, status=400 if error else 200)
