from django.urls import path

from annotator.apps.sequences.api import pictures, sequences
from annotator.apps.sequences.pages import editor
from annotator.server.rest import SEQUENCE

urlpatterns = [
    path("sequences/<int:sequence_id>/", editor),
    path("api/sequences/", sequences.SequencesView.as_view()),
    path(SEQUENCE, sequences.SequenceView.as_view()),
    path(SEQUENCE + "calibrations/", sequences.CalibrationsView.as_view()),
    path(SEQUENCE + "pictures/<int:camera>/<int:frame>/", pictures.PictureView.as_view()),
    path(SEQUENCE + "previews/<int:frame>/", pictures.PreviewsView.as_view()),
    path(SEQUENCE + "crops/<int:camera>/<int:frame>/", pictures.CropView.as_view()),
    path(SEQUENCE + "ground/", pictures.GroundView.as_view()),
    path(SEQUENCE + "grounds/<slug:key>/", pictures.ReliefView.as_view()),
]
