from django.urls import path

from studies.catalog import playback, uploads, views

urlpatterns = [
    path("", views.study_list, name="studies"),
    path("studies/new/", views.new_study, name="new_study"),
    path("visits/<int:visit_id>/consent/", views.change_consent, name="change_consent"),
    path("visits/<int:visit_id>/uploads/", uploads.create_upload, name="create_upload"),
    path("uploads/<uuid:upload_id>/", uploads.continue_upload, name="upload"),
    path("recordings/<int:recording_id>/video.mp4", playback.play, name="play"),
    path("recordings/<int:recording_id>/set-aside/", views.set_recording_aside, name="set_recording_aside"),
    path("recordings/<int:recording_id>/bring-back/", views.bring_recording_back, name="bring_recording_back"),
]
