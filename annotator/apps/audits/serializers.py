"""The shapes of audits and their checks."""

from rest_framework import serializers

from annotator.apps.audits.selectors import AuditResult
from annotator.apps.labels.models import State
from annotator.apps.labels.selectors import open_comments, segments_of
from annotator.apps.review.serializers import FigureSerializer, ReviewCropSerializer
from annotator.server.rest import BaseField, FrameField, Shape
from annotator.vision.audit.estimation import BOUNDS, ERRORS, AuditState, Judgement, Unit

_BOUND = "The share that every error rate is to be under, with 95% confidence."
_PEOPLE = "`person` stands for every class of people."


class AuditStartSerializer(Shape):
    first = FrameField(required=False)
    last = FrameField(required=False)
    bound = serializers.ChoiceField(BOUNDS, required=False, help_text=f"{_BOUND} By default 0.05.")
    class_name = serializers.CharField(max_length=50, required=False, help_text="By default, every class.")


class AuditBoundSerializer(Shape):
    bound = serializers.ChoiceField(BOUNDS, help_text=_BOUND)
    base = BaseField()


class AuditAnswerSerializer(Shape):
    unit = serializers.ChoiceField([each.value for each in Unit])
    index = serializers.IntegerField(min_value=0, max_value=10**9)
    judgement = serializers.ChoiceField([each.value for each in Judgement])


class ErrorRateSerializer(Shape):
    error = serializers.ChoiceField([each.value for each in ERRORS])
    checks = serializers.IntegerField()
    found = serializers.IntegerField()
    unsure = serializers.IntegerField()
    estimate = serializers.FloatField(help_text="For each labelled position.")
    low = serializers.FloatField(help_text="Of the two-sided 95% interval.")
    high = serializers.FloatField(help_text="It takes the unsure answers for errors.")


class ChecksNeededSerializer(Shape):
    bound = serializers.ChoiceField(BOUNDS)
    checks = serializers.IntegerField(help_text="How many more, if all are clean.")


class AuditSerializer(Shape):
    id = serializers.IntegerField(source="audit.pk")
    version = serializers.IntegerField()
    first = serializers.IntegerField(source="audit.first")
    last = serializers.IntegerField(source="audit.last")
    classes = serializers.ListField(child=serializers.CharField(), help_text=f"Those that it checks. {_PEOPLE}")
    unchecked_classes = serializers.ListField(
        child=serializers.CharField(), help_text="Those that need a passed audit too, before the frames can be done."
    )
    seed = serializers.IntegerField(source="audit.seed")
    bound = serializers.ChoiceField(BOUNDS, source="audit.bound", help_text=_BOUND)
    earlier = serializers.IntegerField(source="audit.earlier", help_text="Audits of these frames that did not pass.")
    created = serializers.DateTimeField(source="audit.created")
    state = serializers.ChoiceField([each.value for each in AuditState])
    auditors = serializers.ListField(child=serializers.CharField())
    rates = ErrorRateSerializer(many=True, source="assessment.rates")
    needed = ChecksNeededSerializer(many=True, source="assessment.needed")
    last_answer_by = serializers.CharField(source="last_check.author.username", allow_null=True)
    marked_done_by = serializers.CharField(source="done_edit.author.username", allow_null=True)
    places_to_fix = serializers.SerializerMethodField(help_text="The open comments in its frames.")
    is_done = serializers.SerializerMethodField(help_text="Whether its frames are all done, and hold no proposal.")

    def get_places_to_fix(self, result: AuditResult) -> int:
        return open_comments(result.audit.sequence, result.audit.first, result.audit.last).count()

    def get_is_done(self, result: AuditResult) -> bool:
        sequence, frames = result.audit.sequence, (result.audit.first, result.audit.last)
        undone = sequence.frames.filter(number__range=frames, done=False)
        return not (undone.exists() or segments_of(sequence, *frames).filter(state=State.PROPOSED).exists())


class CheckSubjectSerializer(Shape):
    title = serializers.CharField()
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    crops = ReviewCropSerializer(many=True)


class AuditCheckSerializer(Shape):
    unit = serializers.ChoiceField([each.value for each in Unit])
    index = serializers.IntegerField()
    classes = serializers.ListField(child=serializers.CharField(), help_text=f"What it asks about. {_PEOPLE}")
    frame = serializers.IntegerField(help_text="The drawn one.")
    frames = serializers.ListField(child=serializers.IntegerField(), help_text="Of the clip.")
    cameras = serializers.ListField(child=serializers.IntegerField(), help_text="The best first.")
    subjects = CheckSubjectSerializer(many=True)
    figures = FigureSerializer(many=True)
    outline = serializers.ListField(
        child=serializers.ListField(child=serializers.ListField(child=serializers.FloatField())),
        help_text="Of a patch: polygons, each a list of [x, y].",
    )


class UpcomingChecksSerializer(Shape):
    audit = AuditSerializer()
    checks = AuditCheckSerializer(many=True, help_text="The next two. None unless the audit is in progress.")
