from django.urls import path

from studies.analysis import track_data, views

urlpatterns = [
    path("demo/", views.demo, name="demo"),
    path("studies/<int:study_id>/runs/", views.start_run, name="start_run"),
    path("runs/<int:run_id>/repeat/", views.repeat_run, name="repeat_run"),
    path("runs/<int:run_id>/cancel/", views.cancel_run, name="cancel_run"),
    path("recordings/<int:recording_id>/track/", views.track_recording, name="track_recording"),
    path("recordings/<int:recording_id>/edit/", views.edit_recording, name="edit_recording"),
    path("recordings/<int:recording_id>/face/", views.point_out_face, name="point_out_face"),
    path("recordings/<int:recording_id>/neutral/", views.choose_neutral, name="choose_neutral"),
    path("tracks/<int:track_id>/", track_data.track_frames, name="track_frames"),
    path("tracks/<int:track_id>/<int:chunk>/", track_data.track_chunk, name="track_chunk"),
]
