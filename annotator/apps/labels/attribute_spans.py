"""Reading and writing the stored values of attributes that change over time."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from django.db.models import OuterRef, QuerySet, Subquery

from annotator.apps.labels.models import END, Segment, StoredAttributeSpan
from annotator.data.attributes import AttributeSpan, clipped, replaced
from annotator.server.bulk import batched, insert_rows


def spans_near(segments: QuerySet[Segment], first: int, last: int) -> QuerySet[StoredAttributeSpan]:
    """Those of these segments' tracks that reach into a range. The indexes find them, however long a track is."""
    begun = StoredAttributeSpan.objects.filter(identity=OuterRef("identity"), first__lt=first).order_by("-first")
    before = segments.values(nearest=Subquery(begun.values("pk")[:1]))
    inside = StoredAttributeSpan.objects.filter(identity__in=segments.values("identity"), first__range=(first, last))
    return StoredAttributeSpan.objects.filter(pk__in=inside.values("pk").union(before, all=True), last__gte=first)


def grouped(rows: QuerySet[StoredAttributeSpan], by: str = "identity") -> defaultdict[int, list[AttributeSpan]]:
    found = defaultdict[int, list[AttributeSpan]](list)
    for owner, *span in rows.order_by("first").values_list(by, *AttributeSpan._fields):
        found[owner].append(AttributeSpan(*span))
    return found


def _touching(identities: Iterable[int], first: int, last: int) -> QuerySet[StoredAttributeSpan]:
    return StoredAttributeSpan.objects.filter(
        identity__in=identities, first__lte=min(last + 1, END), last__gte=first - 1
    )


def read(identity: int, first: int = 0, last: int = END) -> list[AttributeSpan]:
    return clipped(grouped(_touching([identity], first, last))[identity], first, last)


def write(identity: int, first: int, last: int, spans: Sequence[AttributeSpan]) -> None:
    rows = _touching([identity], first, last)
    new = replaced(grouped(rows)[identity], first, last, spans)
    rows.delete()
    insert({identity: new})


def exchange(identity: int, other: int, first: int, last: int) -> bool:
    """Returns whether either had any."""
    rows = _touching([identity, other], first, last)
    if not (old := grouped(rows)):
        return False
    rows.delete()
    insert({one: replaced(old[one], first, last, old[two]) for one, two in ((identity, other), (other, identity))})
    return True


def insert(by_identity: Mapping[int, Sequence[AttributeSpan]]) -> None:
    """For identities that have none in those frames."""
    for rows in batched(((identity, *span) for identity, spans in by_identity.items() for span in spans), 5000):
        insert_rows(StoredAttributeSpan, ("identity", *AttributeSpan._fields), rows)
