from django.urls import path

from studies.catalog import grouping, partners, playback, uploads, views

urlpatterns = [
    path("", views.study_list, name="studies"),
    path("studies/new/", views.new_study, name="new_study"),
    path("studies/<int:study_id>/labs/", partners.study_labs, name="study_labs"),
    path("studies/<int:study_id>/labs/invite/", partners.invite_lab, name="invite_lab"),
    path("studies/<int:study_id>/labs/<int:partner_id>/remove/", partners.remove_lab, name="remove_lab"),
    path(
        "lab-invitations/<int:lab_invitation_id>/cancel/", partners.cancel_lab_invitation, name="cancel_lab_invitation"
    ),
    path("accounts/lab-invitation/<slug:secret>/", partners.join_study, name="join_study"),
    path("studies/<int:study_id>/groups/", grouping.study_groups, name="study_groups"),
    path("studies/<int:study_id>/groups/new/", grouping.add_grouping, name="add_grouping"),
    path("groups/<int:field_id>/", grouping.edit_grouping, name="edit_grouping"),
    path("visits/<int:visit_id>/details/", views.edit_details, name="edit_details"),
    path("visits/<int:visit_id>/uploads/", uploads.create_upload, name="create_upload"),
    path("uploads/<uuid:upload_id>/", uploads.continue_upload, name="upload"),
    path("recordings/<int:recording_id>/video.mp4", playback.play, name="play"),
    path("recordings/<int:recording_id>/frames", playback.frames, name="frames"),
    path("recordings/<int:recording_id>/original", playback.original, name="original"),
]
