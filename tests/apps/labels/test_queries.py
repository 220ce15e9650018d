"""The commonest requests stay cheap: most of their time goes into building queries."""

import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.scenes import cuboid


def queries_of(request):
    with CaptureQueriesContext(connection) as queries:
        request()
    return sum(not query["sql"].startswith(("SAVEPOINT", "RELEASE", "NOTIFY")) for query in queries)


@pytest.mark.parametrize(
    ("kind", "frame", "count"), [("set_keyframe", 8, 17), ("set_keyframe", 4, 18), ("create", 4, 19)]
)
def test_an_edit_needs_few_queries_however_much_is_labelled(member, kind, frame, count):
    """With the session, the user and the permission."""
    editor = member()
    identity = editor.draw({0: 0, 8: 1, 12: 2})

    def edit():
        named = identity if kind == "set_keyframe" else str(uuid.uuid4())
        return editor.do(kind, identity=named, frame=frame, cuboid=cuboid(3))

    done = []
    first = queries_of(lambda: done.append(edit()))
    editor.do("undo", target=done[0])
    for x in range(5):
        editor.draw({0: x, 15: x})
    assert (first, queries_of(edit)) == (count, count)


def test_reading_needs_few_queries(member):
    editor = member()
    for x in range(5):
        editor.draw({0: x, 15: x})
    assert queries_of(lambda: editor.get("operations/", after=10)) == 5
    assert queries_of(lambda: editor.get("operations/", after=0)) == 7
    assert queries_of(lambda: editor.get("tracks/", first=0, last=15)) == 7
