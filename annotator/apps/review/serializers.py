"""The shapes of cards, contact sheets and run reports."""

from rest_framework import serializers

from annotator.apps.labels.models import State
from annotator.apps.labels.serializers.labelling import ClassCountSerializer, CuboidErrorsSerializer
from annotator.apps.labels.serializers.operations import ExtendSerializer, JoinsSerializer, PointSerializer
from annotator.apps.labels.serializers.tracks import CommentSerializer, EditSerializer
from annotator.apps.review.faults import FaultKind
from annotator.apps.review.models import Verdict
from annotator.apps.review.runs import frames_spanned
from annotator.apps.review.wording import wordings_in
from annotator.apps.runs.models import Run
from annotator.data.class_groups import Words
from annotator.formats.csv_rows import MAX_WHOLE_NUMBER
from annotator.server.rest import ClassAnswersField, FrameField, GroundPlaceSerializer, Shape

MOST_CARDS = 5
MOST_PLACES = 50


class RangeQuery(Shape):
    first = FrameField(required=False)
    last = FrameField(required=False)


class SheetQuery(RangeQuery):
    offset = serializers.IntegerField(min_value=0, max_value=10**9, default=0)
    rows_from = FrameField(required=False, help_text="With `rows_to`: show only this part of each track.")
    rows_to = FrameField(required=False)


class DealSerializer(RangeQuery):
    client = serializers.UUIDField()
    count = serializers.IntegerField(min_value=0, max_value=MOST_CARDS, default=2)
    holding = serializers.ListField(child=serializers.UUIDField(), max_length=MOST_CARDS, default=list)
    thorough = serializers.BooleanField(default=False, help_text="Also deal the `lesser_questions`.")
    prefer = serializers.CharField(required=False, help_text="A card's `key`, to be dealt before other free ones.")
    unsure_author = serializers.CharField(required=False, help_text="Deal the cards that this user was unsure about.")


class ReviewCropSerializer(PointSerializer):
    camera = serializers.IntegerField()


class SubjectSerializer(Shape):
    title = serializers.CharField()
    role = serializers.ChoiceField(["a", "b"])
    suggested = serializers.BooleanField()
    number = serializers.IntegerField(allow_null=True)
    identity = serializers.UUIDField(allow_null=True)
    label = serializers.CharField(help_text="Its class.")  # type: ignore[assignment]
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    crops = ReviewCropSerializer(many=True)


class FigureSerializer(Shape):
    role = serializers.ChoiceField(["a", "b", "other"])
    suggested = serializers.BooleanField()
    number = serializers.IntegerField(allow_null=True)
    points = PointSerializer(many=True)


class CardBoxSerializer(Shape):
    frame = serializers.IntegerField()
    camera = serializers.IntegerField()
    left = serializers.FloatField()
    top = serializers.FloatField()
    width = serializers.FloatField()
    height = serializers.FloatField()


class FaultSerializer(Shape):
    kind = serializers.ChoiceField([each.value for each in FaultKind])
    side = serializers.IntegerField(allow_null=True, default=None, help_text="An index into the card's `subjects`.")
    text = serializers.CharField(max_length=1000, required=False, help_text="An answer needs it for the kind `other`.")


class OfferedFaultSerializer(FaultSerializer):
    deletes = serializers.BooleanField(help_text="Whether it deletes that side. If not, it leaves a place to fix.")


class ChoicePlaceSerializer(GroundPlaceSerializer):
    frame = FrameField()


class ChoiceSerializer(Shape):
    number = serializers.IntegerField()
    label = serializers.CharField(help_text="Its class.")  # type: ignore[assignment]
    place = ChoicePlaceSerializer(help_text="Where the crops show them. To choose them, send it as `person`.")
    crops = ReviewCropSerializer(many=True)


class CardSerializer(Shape):
    id = serializers.UUIDField()
    key = serializers.CharField(help_text="The same whenever this doubt is dealt.")
    kind = serializers.ChoiceField(sorted({wording.kind for wording in wordings_in(Words()).values()}))
    question = serializers.CharField()
    noun = serializers.CharField(help_text="What it calls its subjects, such as `person` or `car`.")
    yes = serializers.CharField()
    no = serializers.CharField()
    faults = OfferedFaultSerializer(many=True, help_text="What the verdict `neither` can say.")
    unsure_author = serializers.CharField(allow_null=True, help_text="Who has been unsure about it.")
    reason = serializers.CharField()
    chance = serializers.FloatField(help_text="That the labels are wrong.")
    gain = serializers.FloatField(help_text="The cuboids that an answer is expected to correct.")
    frame = serializers.IntegerField()
    subjects = SubjectSerializer(many=True)
    choices = ChoiceSerializer(many=True, help_text="For the kind `who`: the track's own person, then the likeliest.")
    cameras = serializers.ListField(child=serializers.IntegerField(), help_text="For the clip, the best first.")
    frames = serializers.ListField(child=serializers.IntegerField(), help_text="Of the clip.")
    figures = FigureSerializer(many=True)
    boxes = CardBoxSerializer(many=True, help_text="The detections near the subjects, in the clip.")


class UnsureCountSerializer(Shape):
    author = serializers.CharField()
    count = serializers.IntegerField()


class _Summary(Shape):
    revision = serializers.IntegerField()
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    next = serializers.IntegerField(allow_null=True, help_text="The `first` of the range's next stretch.")
    questions = serializers.IntegerField(
        help_text="Those that are quicker to answer than their errors are to watch for, and those in the hand."
    )
    lesser_questions = serializers.IntegerField()
    unsure = UnsureCountSerializer(many=True, help_text="The cards that wait for a second reviewer.")
    places_to_fix = serializers.IntegerField(help_text="The open comments.")
    person_frames = serializers.IntegerField(help_text="The cuboids of every class.")
    has_evidence = serializers.BooleanField(help_text="Whether our tracker has run over any of the stretch.")


class HandSerializer(_Summary):
    cards = CardSerializer(many=True)


class AnswerSerializer(Shape):
    id = serializers.UUIDField()
    client = serializers.UUIDField()
    card = serializers.UUIDField()
    verdict = serializers.ChoiceField(Verdict.values)
    fault = FaultSerializer(required=False, help_text="With the verdict `neither`: one of the card's `faults`.")
    person = ChoicePlaceSerializer(required=False, help_text="With a no to a card of the kind `who`: who it is.")


class CuboidQuery(Shape):
    identity = serializers.UUIDField()
    frame = FrameField()


class PinSerializer(CuboidQuery):
    id = serializers.UUIDField()
    client = serializers.UUIDField()
    base = serializers.IntegerField(min_value=0, max_value=2**62)
    person = ChoicePlaceSerializer(required=False, help_text="The `place` of a choice.")
    number = serializers.IntegerField(
        min_value=0, max_value=MAX_WHOLE_NUMBER, required=False, help_text="With neither, it is somebody new."
    )


class AnsweredSerializer(Shape):
    edit = EditSerializer()
    effect = serializers.CharField()


class PlaceToFixSerializer(CommentSerializer):
    number = serializers.IntegerField(source="identity.number", allow_null=True)
    label = serializers.CharField(source="identity.label", allow_null=True)  # type: ignore[assignment]


class PlacesToFixSerializer(Shape):
    count = serializers.IntegerField()
    places = PlaceToFixSerializer(many=True, help_text=f"The first {MOST_PLACES}, in frame order.")


class SheetTrackSerializer(Shape):
    identity = serializers.UUIDField()
    number = serializers.IntegerField()
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    label = serializers.CharField(help_text="Its class.")  # type: ignore[assignment]
    is_person = serializers.BooleanField()
    gaps = serializers.IntegerField(help_text="How often it is absent between `first` and `last`.")
    is_part = serializers.BooleanField(help_text="Whether the track has frames outside `first` to `last`.")
    state = serializers.ChoiceField(State.labels)
    questions = serializers.IntegerField()
    confident = serializers.BooleanField(help_text="No sign of an error was found in it. Nobody has checked it.")
    crops = ReviewCropSerializer(many=True)
    path = PointSerializer(many=True)


class SheetSerializer(_Summary):
    count = serializers.IntegerField()
    tracks_in_range = serializers.IntegerField(help_text="From `rows_from` to `rows_to`, verified or not.")
    unverified_in_range = serializers.IntegerField(help_text="Those of them that are not verified there.")
    unverified_elsewhere = serializers.IntegerField(help_text="The tracks that are not verified in other frames.")
    tracks = SheetTrackSerializer(many=True)
    confident = serializers.ListField(child=serializers.UUIDField(), help_text="Of all pages, and still proposed.")


class SweepClipSerializer(Shape):
    identity = serializers.UUIDField()
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    question = serializers.CharField()
    reason = serializers.CharField()


class SweepSerializer(Shape):
    revision = serializers.IntegerField()
    next = serializers.IntegerField(allow_null=True, help_text="The `first` of the range's next stretch.")
    clips = SweepClipSerializer(many=True)


class FollowedSerializer(ExtendSerializer):
    meets = serializers.ListField(
        child=serializers.UUIDField(), help_text="The tracks that have the person where following stopped."
    )


class ContinuedSerializer(JoinsSerializer):
    identity = serializers.UUIDField()


class CandidateSerializer(Shape):
    label = serializers.CharField(help_text="Its class.")  # type: ignore[assignment]
    probability = serializers.FloatField(help_text="That an object stands there, averaged over its frames.")
    points = PointSerializer(many=True, help_text="Its keyframes.")
    continues = ContinuedSerializer(allow_null=True, help_text="The track that the tracker takes it to be part of.")


class PastRunSerializer(Shape):
    id = serializers.IntegerField()
    name = serializers.CharField()
    created = serializers.DateTimeField()
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    about = serializers.DictField(child=serializers.CharField())
    frames = serializers.SerializerMethodField(help_text="Of the sequence's, those from `first` to `last`.")
    sequence_frames = serializers.IntegerField(source="sequence.frame_count")

    def get_frames(self, run: Run) -> int:
        return frames_spanned(run)


class RunFileSerializer(Shape):
    file = serializers.FileField()
    classes = ClassAnswersField()
    name = serializers.CharField(required=False)


class ReportQuery(Shape):
    within = serializers.IntegerField(min_value=0, max_value=2**62, required=False)
    scored_class = serializers.CharField(max_length=50, required=False, help_text="By default, people.")
    radius_m = serializers.IntegerField(min_value=1, max_value=4, default=1, help_text="Of a match, on the ground.")


class MistakeSerializer(Shape):
    kind = serializers.ChoiceField(["miss", "false", "switch"])
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    frames = serializers.IntegerField()
    person = serializers.IntegerField(allow_null=True)
    track = serializers.IntegerField(allow_null=True)
    former_track = serializers.IntegerField(allow_null=True)


class BandSerializer(Shape):
    predicted = serializers.FloatField()
    observed = serializers.FloatField()
    count = serializers.IntegerField()


class RunMetricsSerializer(CuboidErrorsSerializer):
    MOTA = serializers.FloatField(allow_null=True)
    IDF1 = serializers.FloatField(allow_null=True)
    HOTA = serializers.FloatField(allow_null=True)
    IDP = serializers.FloatField(allow_null=True)
    IDR = serializers.FloatField(allow_null=True)
    mean_error_m = serializers.FloatField(allow_null=True)
    switches = serializers.IntegerField()
    false = serializers.IntegerField()
    missed = serializers.IntegerField()
    labels = serializers.IntegerField()
    people = serializers.IntegerField()


class ReportSerializer(Shape):
    run = PastRunSerializer()
    radius_m = serializers.IntegerField()
    scored_class = serializers.CharField(help_text="`person` stands for every class of people.")
    scorable_classes = serializers.ListField(child=serializers.CharField(), help_text="Those with verified tracks.")
    classes = ClassCountSerializer(many=True)
    coverage = serializers.FloatField(
        allow_null=True, help_text="`frames`, less those with labels but no track, in percent of `frames_with_truth`."
    )
    frames_with_truth = serializers.IntegerField(help_text="Of the whole sequence, those that could be scored.")
    frames = serializers.IntegerField(help_text="Scored.")
    frames_left_out = serializers.IntegerField(help_text="Done, but with labels that are not verified.")
    share_from_models = serializers.FloatField(help_text="Of the verified keyframes, those that a model placed.")
    metrics = RunMetricsSerializer(allow_null=True)
    mistakes = MistakeSerializer(many=True)
    mistake_count = serializers.IntegerField()
    reliability = BandSerializer(many=True)


class RunWindowQuery(Shape):
    first = FrameField()
    last = FrameField()


class RunTrackSerializer(Shape):
    track = serializers.IntegerField()
    points = PointSerializer(many=True)
