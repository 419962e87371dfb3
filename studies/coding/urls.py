from django.urls import path

from studies.coding import cameras, exports, schemes, versions, views
from studies.coding.imports import archive, preview
from studies.coding.room import assigning, pages, saving

urlpatterns = [
    path("studies/<int:study_id>/visits/", views.add_visit, name="add_visit"),
    path("studies/<int:study_id>/codes/", schemes.edit_scheme, name="edit_scheme"),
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
    path("codings/<int:coding_id>/", versions.version_list, name="versions"),
    path("coding-versions/<int:version_id>/restore", versions.restore_version, name="restore_version"),
    path("codings/<int:coding_id>/revise/", assigning.revise, name="revise"),
    path("codings/<int:coding_id>/reference/", assigning.mark_reference, name="mark_reference"),
    path("visits/<int:visit_id>/assign/", assigning.assign, name="assign"),
    path("visits/<int:visit_id>/begin/", assigning.begin, name="begin"),
    path("studies/<int:study_id>/assign/", assigning.assign_study, name="assign_study"),
    path("studies/<int:study_id>/qualify/<int:membership_id>/", assigning.qualify, name="qualify"),
    path("to-code/", pages.queue, name="assignments"),
    path("to-code/<int:assignment_id>/", pages.room, name="assignment"),
    path("to-code/<int:assignment_id>/draft", saving.draft, name="draft"),
    path("to-code/<int:assignment_id>/history", saving.history, name="draft_history"),
    path("to-code/<int:assignment_id>/hand-in/", pages.finish, name="hand_in"),
    path("to-code/<int:assignment_id>/thread/", pages.remark, name="remark"),
    path("to-code/<int:assignment_id>/<int:recording_id>.mp4", pages.play, name="play_assigned"),
    path("to-code/<int:assignment_id>/<int:recording_id>/frames", pages.frames, name="frames_assigned"),
]
