"""What every API view does around its own work: checking the permission and the input, and shaping the answer."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.http import QueryDict
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import project_for
from annotator.server.pools import Pool
from annotator.server.rest import Shape


class View(APIView):
    # Takes the user, the first id in the address and an action. It gives the thing with that id, or refuses.
    access: Callable[[User, int, Action], object]
    # Which process answers. Only a view that is quick for any input may name the web processes.
    pool = Pool.BACKGROUND

    @classmethod
    def pool_for(cls, query: QueryDict) -> Pool:
        return cls.pool

    @property
    def user(self) -> User:
        return signed_in(self.request)


class ProjectView(View):
    access = staticmethod(project_for)


class FileView(View):
    """Answers with a file, whatever the request's Accept header asks for; only its errors are JSON."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)


def file_of(*media_types: str) -> dict[Any, Any]:
    """The `responses` of a `FileView`."""
    return {(200, each): OpenApiTypes.BINARY for each in media_types}


def endpoint(
    action: Action | None = None,
    *,
    query: type[Shape] | None = None,
    body: type[Shape] | None = None,
    answer: type[Shape] | None = None,
    many: bool = False,
    status: int = 200,
    **schema: Any,
) -> Callable[[Callable[..., object]], Callable[..., HttpResponseBase]]:
    """Declares a view's method once, for serving and for the OpenAPI schema. `schema` goes to `extend_schema`.

    With an `action`, the method's first argument is what the view's `access` gives. The other ids in the address, and
    the checked fields of the `query` or the `body`, come by name. What the method returns is shaped as the `answer`,
    unless it is a response already. Without an `answer`, the status is 204.
    """

    def decorate(method: Callable[..., object]) -> Callable[..., HttpResponseBase]:
        @wraps(method)
        def handle(view: View, request: Request, **arguments: Any) -> HttpResponseBase:
            things = [view.access(view.user, arguments.pop(next(iter(arguments))), action)] if action else []
            if query:
                arguments |= query.check(request.query_params)
            if body:
                arguments |= body.check(request.data)
            result = method(view, *things, **arguments)
            if isinstance(result, HttpResponseBase):
                return result
            return Response(answer(result, many=many).data, status) if answer else Response(status=204)

        schema.setdefault("responses", {status: answer(many=many)} if answer else {204: None})
        return extend_schema(parameters=[query] if query else [], request=body, **schema)(handle)

    return decorate
