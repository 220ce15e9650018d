"""The pages behind links. Only a form uses up an invitation or a reset, so a chat's preview of the link does not."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from annotator.apps.accounts import invitations, passwords
from annotator.apps.accounts.authentication import PASSWORD_BACKEND, user_of_link
from annotator.apps.accounts.serializers import PasswordChangeSerializer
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
