from rest_framework import serializers

from annotator.apps.appearance.search import CONFLICTS
from annotator.apps.registry.models import MAX_NAME, ModelOrigin
from annotator.server.rest import BaseField, FrameField, Shape
from annotator.vision.costs import MOST_REID_STEPS
from annotator.vision.reid.model_card import BACKBONES, MOST_SEED, SOURCES
from annotator.vision.reid.retrieval import AGGREGATORS, DEFAULT_AGGREGATOR


def _model_number(**options: bool) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**63 - 1, **options)  # type: ignore[arg-type]


class AppearanceLessonSerializer(Shape):
    sequence = serializers.CharField()
    first = serializers.IntegerField()
    last = serializers.IntegerField()
    source = serializers.ChoiceField(SOURCES)  # type: ignore[assignment]
    tracks = serializers.IntegerField()
    crops = serializers.IntegerField()


class RecipeSerializer(Shape):
    steps = serializers.IntegerField()
    seed = serializers.IntegerField()
    circle_loss = serializers.BooleanField()
    erasing = serializers.BooleanField()


class CurvePointSerializer(Shape):
    step = serializers.IntegerField()
    identity_loss = serializers.FloatField()
    circle_loss = serializers.FloatField()
    accuracy = serializers.FloatField()


class RankingSerializer(Shape):
    queries = serializers.IntegerField()
    rank1 = serializers.FloatField()
    rank5 = serializers.FloatField()
    rank10 = serializers.FloatField()
    mean_ap = serializers.FloatField()


class RetrievalScoreSerializer(Shape):
    sequence = serializers.CharField()
    against = serializers.ChoiceField(SOURCES)
    on_training_frames = serializers.BooleanField()
    ranking = RankingSerializer()


class ModelNameSerializer(Shape):
    id = serializers.IntegerField(source="number")
    name = serializers.CharField()


class AppearanceModelSerializer(ModelNameSerializer):
    origin = serializers.ChoiceField(ModelOrigin.values)
    created = serializers.DateTimeField()
    chosen = serializers.BooleanField()
    backbone = serializers.CharField(source="description.architecture.backbone")
    lessons = AppearanceLessonSerializer(source="description.lessons", many=True)
    recipe = RecipeSerializer(source="description.recipe", allow_null=True)
    curve = CurvePointSerializer(source="description.curve", many=True)
    scores = RetrievalScoreSerializer(many=True)
    withheld_by = serializers.CharField(read_only=True, help_text="The releases that withhold labels it has learned.")


class ModelUseSerializer(Shape):
    sequence = serializers.IntegerField()
    model = serializers.IntegerField(allow_null=True)


class AppearanceModelsSerializer(Shape):
    models = AppearanceModelSerializer(many=True)
    # For each sequence that has pictures.
    in_use = ModelUseSerializer(many=True)
    version = serializers.IntegerField(help_text="Of the choice of a model.")


class WeightsPieceQuery(Shape):
    size = serializers.IntegerField(min_value=1, required=False)
    offset = serializers.IntegerField(min_value=0, default=0)


class WeightsUploadSerializer(Shape):
    upload = serializers.UUIDField()
    name = serializers.CharField(max_length=MAX_NAME)


class ModelChoiceSerializer(Shape):
    base = BaseField()
    model = _model_number(allow_null=True)


class ScoringSerializer(Shape):
    model = _model_number()


class AppearanceTrainingSerializer(Shape):
    source = serializers.ChoiceField(SOURCES, required=False)  # type: ignore[assignment]
    first = FrameField(required=False)
    last = FrameField(required=False)
    whole_project = serializers.BooleanField(required=False)
    # Only these, since any other name would have the worker read a folder or fetch whatever a member says.
    backbone = serializers.ChoiceField(list(BACKBONES), required=False)
    start_from = _model_number(required=False)
    steps = serializers.IntegerField(min_value=1, max_value=MOST_REID_STEPS, required=False)
    seed = serializers.IntegerField(min_value=0, max_value=MOST_SEED, required=False)
    circle_loss = serializers.BooleanField(required=False)
    erasing = serializers.BooleanField(required=False)


class SearchQuery(Shape):
    aggregator = serializers.ChoiceField(list(AGGREGATORS), default=DEFAULT_AGGREGATOR)


class CropPlaceSerializer(Shape):
    camera = serializers.IntegerField()
    frame = serializers.IntegerField()
    x = serializers.FloatField()
    y = serializers.FloatField()
    z = serializers.FloatField()
    height = serializers.FloatField()


class LookalikeSerializer(Shape):
    identity = serializers.UUIDField()
    similarity = serializers.FloatField()
    conflict = serializers.ChoiceField(CONFLICTS, allow_null=True)
    crops = CropPlaceSerializer(many=True)


class LookalikesSerializer(Shape):
    model = ModelNameSerializer(allow_null=True)
    crops = CropPlaceSerializer(many=True)
    matches = LookalikeSerializer(many=True)
    not_compared = serializers.IntegerField()


class MapPointSerializer(Shape):
    u = serializers.FloatField()
    v = serializers.FloatField()
    number = serializers.IntegerField()
    crop = CropPlaceSerializer()


class EmbeddingMapSerializer(Shape):
    model = ModelNameSerializer(allow_null=True)
    points = MapPointSerializer(many=True)
