import tempfile
from pathlib import Path

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.apps.accounts.authentication import signed_in
from annotator.apps.accounts.roles import Action
from annotator.apps.labels import feed
from annotator.apps.labels.models import END
from annotator.apps.labels.serializers.operations import ExtendSerializer
from annotator.apps.review import cards, runs, selectors, serializers, services
from annotator.apps.review.contexts import stretch_of
from annotator.apps.review.following import plan_following
from annotator.apps.review.report_cache import report_json
from annotator.apps.review.sheet import contact_sheet
from annotator.apps.runs.outputs import output_at
from annotator.apps.sequences.selectors import instants_of, sequence_for
from annotator.vision.review.ranking import Ranked
from calibration.errors import InputError

MOST_OVERLAID_FRAMES = 1000


class CardsView(APIView):
    @extend_schema(request=serializers.DealSerializer, responses=serializers.HandSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Take cards from the review queue."""
        user = signed_in(request)
        sequence, asked = sequence_for(user, sequence_id, Action.EDIT), serializers.DealSerializer.check(request.data)
        stretch = stretch_of(sequence, asked.get("first"), asked.get("last"))

        def order(queue: selectors.Queue) -> list[Ranked]:
            preferred = [each for each in queue.ranked if each.doubt.key == asked.get("prefer")]
            return preferred + (queue.ranked if asked["thorough"] else queue.worth_asking)

        queue, hand = services.deal(sequence, user, asked["client"], stretch, asked["count"], asked["holding"], order)
        shown = [cards.shown(sequence, queue.context, card) for card in hand]
        return Response(
            serializers.HandSerializer(cards.summary(sequence, queue, stretch, hand) | {"cards": shown}).data
        )


class AnswersView(APIView):
    @extend_schema(request=serializers.AnswerSerializer, responses=serializers.AnsweredSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Answer a card."""
        author = signed_in(request)
        sequence = sequence_for(author, sequence_id, Action.EDIT)
        answer = services.answer(sequence, author, **serializers.AnswerSerializer.check(request.data))
        (edit,) = feed.edits_between(sequence, answer.edit.revision, answer.edit.revision, brief=True)
        return Response({"edit": edit, "effect": answer.effect})


class SheetView(APIView):
    @extend_schema(parameters=[serializers.SheetQuery], responses=serializers.SheetSerializer)
    def get(self, request: Request, sequence_id: int) -> Response:
        """Read a page of the contact sheet."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        query = serializers.SheetQuery.check(request.query_params)
        stretch = stretch_of(sequence, query.get("first"), query.get("last"))
        shown = (query.get("rows_from", 0), query.get("rows_to", END))
        sheet = contact_sheet(sequence, selectors.queue_of(sequence, stretch), stretch, query["offset"], shown)
        return Response(serializers.SheetSerializer(sheet).data)


class FollowView(APIView):
    @extend_schema(request=serializers.FollowSerializer, responses=ExtendSerializer)
    def post(self, request: Request, sequence_id: int) -> Response:
        """Plan how to extend a track along the detections."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.EDIT)
        return Response(plan_following(sequence, **serializers.FollowSerializer.check(request.data)))


class PastRunsView(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=serializers.PastRunSerializer(many=True), operation_id="past_runs_list")
    def get(self, request: Request, sequence_id: int) -> Response:
        """List the sequence's runs."""
        listed = sequence_for(signed_in(request), sequence_id, Action.VIEW).runs.filter(provisional=False)
        return Response(serializers.PastRunSerializer(listed.order_by("-pk"), many=True).data)

    @extend_schema(request=serializers.RunFileSerializer, responses={201: serializers.PastRunSerializer})
    def post(self, request: Request, sequence_id: int) -> Response:
        """Import an outside tracker's CSV as a run."""
        author = signed_in(request)
        sequence, form = (
            sequence_for(author, sequence_id, Action.PROPOSE),
            serializers.RunFileSerializer.check(request.data),
        )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "tracks.csv"
            path.write_bytes(form["file"].read())
            try:
                run = runs.import_run(sequence, author, path, form.get("name") or Path(form["file"].name).stem[:100])
            except InputError as error:
                raise InputError(str(error).replace(str(path), form["file"].name)) from None
        return Response(serializers.PastRunSerializer(run).data, status=201)


class ReportView(APIView):
    @extend_schema(parameters=[serializers.ReportQuery], responses=serializers.ReportSerializer)
    def get(self, request: Request, sequence_id: int, run_id: int) -> HttpResponse:
        """Score a run against the verified labels."""
        own = sequence_for(signed_in(request), sequence_id, Action.VIEW).runs
        query = serializers.ReportQuery.check(request.query_params)
        run, within = (get_object_or_404(own, pk=each) for each in (run_id, query.get("within", run_id)))
        return HttpResponse(report_json(run, within, query.get("scored_class")), content_type="application/json")


class RunTracksView(APIView):
    @extend_schema(parameters=[serializers.RunWindowQuery], responses=serializers.RunTrackSerializer(many=True))
    def get(self, request: Request, sequence_id: int, run_id: int) -> Response:
        """Read a run's tracks in a range of frames."""
        sequence = sequence_for(signed_in(request), sequence_id, Action.VIEW)
        wanted = instants_of(sequence).between(**serializers.RunWindowQuery.check(request.query_params))
        if len(wanted) > MOST_OVERLAID_FRAMES:
            raise InputError(f"ask for at most {MOST_OVERLAID_FRAMES:,} frames at a time")
        rows = output_at(get_object_or_404(sequence.runs, pk=run_id), wanted)
        return Response([{"track": number, "points": cards.points_of(track)} for number, track in rows.by_id()])
