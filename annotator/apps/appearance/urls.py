from django.urls import path

from annotator.apps.appearance import api
from annotator.server import pages

_PROJECT, _SEQUENCE = "api/projects/<int:project_id>/", "api/sequences/<int:sequence_id>/"

urlpatterns = [
    path("projects/<int:project_id>/appearance/", pages.project),
    path("sequences/<int:sequence_id>/appearance/", pages.editor),
    path(_PROJECT + "appearance-models/", api.ModelsView.as_view()),
    path(_PROJECT + "appearance-uploads/<uuid:upload>/", api.WeightsPartView.as_view()),
    path(_PROJECT + "appearance-choice/", api.ChoiceView.as_view()),
    path("api/appearance-models/<int:model_id>/", api.ModelView.as_view()),
    path("api/appearance-models/<int:model_id>/weights/", api.WeightsView.as_view()),
    path(_SEQUENCE + "appearance-trainings/", api.TrainingsView.as_view()),
    path(_SEQUENCE + "appearance-scores/", api.ScoresView.as_view()),
    path(_SEQUENCE + "embeddings/", api.EmbeddingsView.as_view()),
    path(_SEQUENCE + "embedding-map/", api.MapView.as_view()),
    path(_SEQUENCE + "tracks/<uuid:identity>/lookalikes/", api.LookalikesView.as_view()),
]
