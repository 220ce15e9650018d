"""An open page, and what its user may still see."""

import asyncio
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Annotated

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.utils import timezone
from pydantic import BaseModel, Field

from annotator.formats.csv_rows import MAX_WHOLE_NUMBER

_Number = Annotated[int, Field(ge=0, le=MAX_WHOLE_NUMBER)]
# A page that is this far behind is cut off. It connects again, and catches up from the log.
MOST_UNSENT = 100


class Place(BaseModel, frozen=True):
    """What a page says of itself."""

    sequence: _Number | None = None
    frame: _Number | None = None


@dataclass(eq=False)
class Page:
    user: User
    session: str
    place: Place = field(default_factory=Place)
    # Messages. None ends the connection.
    unsent: asyncio.Queue[str | None] = field(default_factory=asyncio.Queue)

    def offer(self, message: str | None) -> None:
        if (waiting := self.unsent.qsize()) <= MOST_UNSENT:
            self.unsent.put_nowait(message if waiting < MOST_UNSENT else None)


def projects_of(pages: Collection[Page]) -> dict[Page, set[int]]:
    """Without the pages whose user has signed out since, or has another password."""
    sessions = Session.objects.filter(pk__in={page.session for page in pages}, expire_date__gt=timezone.now())
    users = User.objects.filter(pk__in={page.user.pk for page in pages}, is_active=True)
    signed_in, projects = set(sessions.values_list("pk", flat=True)), defaultdict(set)
    for user, password, project in users.values_list("pk", "password", "memberships__project"):
        projects[user, password].add(project)
    return {
        page: own for page in pages if page.session in signed_in and (own := projects[page.user.pk, page.user.password])
    }
