from django.urls import path

from annotator.apps.appearance import api
from annotator.apps.sequences.pages import editor
from annotator.server import pages
from annotator.server.rest import PROJECT, SEQUENCE

urlpatterns = [
    path("projects/<int:project_id>/appearance/", pages.project),
    path("sequences/<int:sequence_id>/appearance/", editor),
    path(PROJECT + "appearance-models/", api.ModelsView.as_view()),
    path(PROJECT + "appearance-uploads/<uuid:upload>/", api.WeightsPieceView.as_view()),
    path(PROJECT + "appearance-choice/", api.ChoiceView.as_view()),
    path("api/appearance-models/<int:model_id>/", api.ModelView.as_view()),
    path("api/appearance-models/<int:model_id>/weights/", api.WeightsView.as_view()),
    path(SEQUENCE + "appearance-trainings/", api.TrainingsView.as_view()),
    path(SEQUENCE + "appearance-scores/", api.ScoresView.as_view()),
    path(SEQUENCE + "embeddings/", api.EmbeddingsView.as_view()),
    path(SEQUENCE + "embedding-map/", api.MapView.as_view()),
    path(SEQUENCE + "tracks/<uuid:identity>/lookalikes/", api.LookalikesView.as_view()),
]
