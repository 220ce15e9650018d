import tempfile
from pathlib import Path
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response

from annotator.apps.accounts.roles import Action
from annotator.apps.accounts.selectors import require
from annotator.apps.labels import feed
from annotator.apps.labels import selectors as labels
from annotator.apps.labels.models import END
from annotator.apps.review import cards, pinning, runs, selectors, services
from annotator.apps.review import serializers as shapes
from annotator.apps.review.candidates import candidates_in
from annotator.apps.review.contexts import stretch_of
from annotator.apps.review.following import plan_following
from annotator.apps.review.models import Answer
from annotator.apps.review.report_cache import report_json
from annotator.apps.review.sheet import contact_sheet, next_with_tracks
from annotator.apps.review.sweep import sweep_in
from annotator.apps.runs.outputs import output_at
from annotator.apps.sequences.api import SequenceView
from annotator.apps.sequences.models import Sequence
from annotator.apps.sequences.selectors import instants_of
from annotator.data.tables import Instants
from annotator.server.pools import Pool
from annotator.server.views import endpoint
from annotator.vision.review.ranking import Ranked
from calibration.errors import InputError, OpenQuestion

MOST_OVERLAID_FRAMES = 1000


def _overlaid(instants: Instants, first: int, last: int) -> Instants:
    if len(wanted := instants.between(first, last)) > MOST_OVERLAID_FRAMES:
        raise InputError(f"ask for at most {MOST_OVERLAID_FRAMES:,} frames at a time")
    return wanted


class CardsView(SequenceView):
    pool = Pool.REVIEW

    @endpoint(Action.EDIT, body=shapes.DealSerializer, answer=shapes.HandSerializer)
    def post(self, sequence: Sequence, client: UUID, count: int, holding: list[UUID], **asked: Any) -> object:
        """Take cards from the review queue."""
        stretch = stretch_of(sequence, asked.get("first"), asked.get("last"))

        def order(queue: selectors.Queues) -> list[Ranked]:
            first = [each for each in [*queue.ranked, *queue.unsure] if each.doubt.key == asked.get("prefer")]
            first += selectors.follow_up(sequence, queue, self.user)
            if "unsure_author" in asked:
                return first + [each for each, author in queue.unsure.items() if author == asked["unsure_author"]]
            return first + (queue.ranked if asked["thorough"] else queue.worth_asking)

        queue, hand = services.deal(sequence, self.user, client, stretch, count, holding, order)
        shown = [cards.shown(sequence, queue.of(card.ranked.doubt), card) for card in hand]
        return cards.summary(sequence, queue, stretch, hand) | {"cards": shown}


class AnswersView(SequenceView):
    pool = Pool.REVIEW

    @endpoint(Action.EDIT, body=shapes.AnswerSerializer, answer=shapes.AnsweredSerializer)
    def post(self, sequence: Sequence, **form: Any) -> Response:
        """Answer a card."""
        return _answered(services.answer(sequence, self.user, **form))


class PinsView(SequenceView):
    pool = Pool.REVIEW

    @endpoint(Action.EDIT, query=shapes.CuboidQuery, answer=shapes.ChoiceSerializer, many=True)
    def get(self, sequence: Sequence, identity: UUID, frame: int) -> object:
        """List whom a cuboid may show."""
        queue, subject = pinning.subject_at(sequence, identity, frame)
        return cards.shown_choices(sequence, queue, queue.context.labels[subject])

    @endpoint(Action.EDIT, body=shapes.PinSerializer, answer=shapes.AnsweredSerializer)
    def post(self, sequence: Sequence, **form: Any) -> Response:
        """Say whom a cuboid shows, and solve the tracks around it again."""
        return _answered(services.pin(sequence, self.user, **form))


def _answered(answer: Answer) -> Response:
    return Response({"edit": feed.entry_of(answer.edit), "effect": answer.effect})


class PlacesToFixView(SequenceView):
    pool = Pool.REVIEW

    @endpoint(Action.VIEW, query=shapes.RangeQuery, answer=shapes.PlacesToFixSerializer)
    def get(self, sequence: Sequence, first: int = 0, last: int = END) -> object:
        """List the open comments in a range of frames."""
        comments = labels.open_comments(sequence, first, last)
        return {"count": comments.count(), "places": labels.listed_comments(sequence, comments, shapes.MOST_PLACES)}


class SheetView(SequenceView):
    pool = Pool.REVIEW

    @endpoint(Action.VIEW, query=shapes.SheetQuery, answer=shapes.SheetSerializer)
    def get(self, sequence: Sequence, offset: int, rows_from: int = 0, rows_to: int = END, **query: int) -> object:
        """Read a page of the contact sheet.

        Its `next` passes over stretches in which every track is verified.
        """
        stretch = stretch_of(sequence, query.get("first"), query.get("last"))
        page = contact_sheet(sequence, selectors.queues_of(sequence, stretch), stretch, offset, (rows_from, rows_to))
        return page | {"next": next_with_tracks(sequence, stretch, query.get("last"))}


class SweepView(SequenceView):
    pool = Pool.REVIEW

    @endpoint(Action.VIEW, query=shapes.RangeQuery, answer=shapes.SweepSerializer)
    def get(self, sequence: Sequence, **query: int) -> object:
        """List the doubtful seconds of tracks, the most valuable first."""
        return sweep_in(sequence, stretch_of(sequence, query.get("first"), query.get("last")))


class FollowView(SequenceView):
    pool = Pool.REVIEW

    @endpoint(Action.EDIT, body=shapes.CuboidQuery, answer=shapes.FollowedSerializer)
    def post(self, sequence: Sequence, **form: Any) -> Response:
        """Plan how to extend a track along the detections."""
        return Response(plan_following(sequence, **form))


class CandidatesView(SequenceView):
    @endpoint(Action.VIEW, query=shapes.RunWindowQuery, answer=shapes.CandidateSerializer, many=True)
    def get(self, sequence: Sequence, first: int, last: int) -> Response:
        """List what runs tracked in a range of frames, and did not propose."""
        instants = instants_of(sequence)
        return Response(candidates_in(sequence, instants, _overlaid(instants, first, last)))


class PastRunsView(SequenceView):
    parser_classes = [MultiPartParser]

    @endpoint(Action.VIEW, answer=shapes.PastRunSerializer, many=True, operation_id="past_runs_list")
    def get(self, sequence: Sequence) -> object:
        """List the sequence's runs."""
        return sequence.runs.filter(provisional=False).order_by("-pk")

    @endpoint(Action.PROPOSE, body=shapes.RunFileSerializer, answer=shapes.PastRunSerializer, status=201)
    def post(self, sequence: Sequence, file: Any, name: str = "", classes: dict[str, str] | None = None) -> object:
        """Import an outside tracker's CSV as a run."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "tracks.csv"
            path.write_bytes(file.read())
            name = name or Path(file.name).stem[:100]
            can_add = Action.CONFIGURE in require(self.user, sequence.project_id, Action.VIEW).can
            try:
                return runs.import_run(sequence, self.user, path, name, classes, can_add=can_add)
            except OpenQuestion:
                raise
            except InputError as error:
                raise InputError(str(error).replace(str(path), file.name)) from None


class ReportView(SequenceView):
    @endpoint(Action.VIEW, query=shapes.ReportQuery, answer=shapes.ReportSerializer)
    def get(self, sequence: Sequence, run_id: int, **query: Any) -> HttpResponse:
        """Score a run against the verified labels."""
        run, within = (get_object_or_404(sequence.runs, pk=each) for each in (run_id, query.get("within", run_id)))
        content = report_json(run, within, query.get("scored_class"), query["radius_m"])
        return HttpResponse(content, content_type="application/json")


class RunTracksView(SequenceView):
    @endpoint(Action.VIEW, query=shapes.RunWindowQuery, answer=shapes.RunTrackSerializer, many=True)
    def get(self, sequence: Sequence, run_id: int, first: int, last: int) -> Response:
        """Read a run's tracks in a range of frames."""
        wanted = _overlaid(instants_of(sequence), first, last)
        rows = output_at(get_object_or_404(sequence.runs, pk=run_id), wanted)
        return Response([{"track": number, "points": cards.points_of(track)} for number, track in rows.by_id()])
