from django.urls import path

from studies.coding import assigning, cameras, exports, views
from studies.coding.imports import archive, preview

urlpatterns = [
    path("studies/<int:study_id>/visits/", views.add_visit, name="add_visit"),
    path("studies/<int:study_id>/codes/", views.edit_scheme, name="edit_scheme"),
    path("studies/<int:study_id>/import/", archive.archive_page, name="archive"),
    path("studies/<int:study_id>/import/propose/", archive.propose, name="archive_propose"),
    path("studies/<int:study_id>/import/visits/", archive.lay_out, name="archive_visits"),
    path("visits/<int:visit_id>/import/video/", archive.settle_video, name="archive_video"),
    path("visits/<int:visit_id>/import/coding/", archive.take_coding, name="archive_coding"),
    path("visits/<int:visit_id>/codings/", views.add_coding, name="add_coding"),
    path("imports/<int:coding_upload_id>/", preview.preview, name="preview"),
    path("imports/<int:coding_upload_id>/discard/", preview.discard, name="discard_upload"),
    path("saved-choices/<int:choices_id>.json", preview.download_choices, name="download_choices"),
    path("coding-versions/<int:version_id>.csv", exports.download_coding, name="download_coding"),
    path("coding-versions/<int:version_id>/<slug:form>/", exports.download_coding, name="export_coding"),
    path("recordings/<int:recording_id>/line-up/", cameras.line_up_page, name="line_up"),
    path("visits/<int:visit_id>/assign/", assigning.assign, name="assign"),
    path("to-code/", assigning.queue, name="assignments"),
    path("to-code/<int:assignment_id>/", assigning.assignment_page, name="assignment"),
    path("to-code/<int:assignment_id>/<int:recording_id>.mp4", assigning.play_assigned, name="play_assigned"),
]
