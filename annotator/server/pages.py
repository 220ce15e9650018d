"""The one page in which the front end draws all the others."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_safe

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for


@require_safe
@never_cache
@ensure_csrf_cookie
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "annotator/app.html", {"user": request.user})


def guarded(access: Callable[..., object], action: Action) -> Callable[..., HttpResponse]:
    """The page, for a user whom `access`, such as `sequence_for`, gives the thing whose id is in the address."""

    def view(request: HttpRequest, **ids: int) -> HttpResponse:
        access(signed_in(request), *ids.values(), action)
        return home(request)

    return view


project = guarded(project_for, Action.VIEW)
