from django.urls import path

from annotator.apps.sequences import api
from annotator.apps.sequences.pages import editor
from annotator.server.rest import SEQUENCE

urlpatterns = [
    path("sequences/<int:sequence_id>/", editor),
    path("api/sequences/", api.SequencesView.as_view()),
    path(SEQUENCE, api.SequenceDetailView.as_view()),
    path(SEQUENCE + "calibrations/", api.CalibrationsView.as_view()),
    path(SEQUENCE + "pictures/<int:camera>/<int:frame>/", api.PictureView.as_view()),
    path(SEQUENCE + "previews/<int:frame>/", api.PreviewsView.as_view()),
    path(SEQUENCE + "chunks/<int:frame>/", api.ChunksView.as_view()),
    path(SEQUENCE + "crops/<int:camera>/<int:frame>/", api.CropView.as_view()),
    path(SEQUENCE + "detections/", api.DetectionsView.as_view()),
    path(SEQUENCE + "detection-sets/", api.DetectionSetsView.as_view()),
    path(SEQUENCE + "detection-sets/<int:detection_set>/csv/", api.DetectionsCsvView.as_view()),
    path(SEQUENCE + "ground/", api.GroundView.as_view()),
    path(SEQUENCE + "grounds/<slug:key>/", api.ReliefView.as_view()),
]
