from django.urls import path

from studies.analysis import confidence, model_views, reviewing, track_data, views
from studies.analysis.angles import views as angles

urlpatterns = [
    path("demo/", views.demo, name="demo"),
    path("studies/<int:study_id>/runs/", views.start_run, name="start_run"),
    path("runs/<int:run_id>/repeat/", views.repeat_run, name="repeat_run"),
    path("runs/<int:run_id>/cancel/", views.cancel_run, name="cancel_run"),
    path("entries/<int:entry_id>/review/", reviewing.review, name="review"),
    path("entries/<int:entry_id>/confidence.csv", confidence.confidence_table, name="confidence"),
    path("studies/<int:study_id>/models/import/", model_views.take_in, name="import_model"),
    path("models/<int:model_id>.json", model_views.export, name="export_model"),
    path("models/<int:model_id>/use/", model_views.choose, name="choose_model"),
    path("models/<int:model_id>/try/", model_views.try_out, name="try_model"),
    path("recordings/<int:recording_id>/track/", views.track_recording, name="track_recording"),
    path("recordings/<int:recording_id>/edit/", views.edit_recording, name="edit_recording"),
    path("recordings/<int:recording_id>/split/", views.split_recording, name="split_recording"),
    path("recordings/<int:recording_id>/face/", views.point_out_face, name="point_out_face"),
    path("recordings/<int:recording_id>/neutral/", views.choose_neutral, name="choose_neutral"),
    path("tracks/<int:track_id>/", track_data.track_frames, name="track_frames"),
    path("tracks/<int:track_id>/<int:chunk>/", track_data.track_chunk, name="track_chunk"),
    path("calibration/new/", angles.add_set, name="add_set"),
    path("calibration/<int:calibration_id>/uploads/", angles.create_upload, name="create_set_upload"),
    path("calibration/uploads/<uuid:set_upload_id>/", angles.continue_upload, name="set_upload"),
    path("calibration/<int:calibration_id>/consent/", angles.change_consent, name="change_set_consent"),
    path("calibration/<int:calibration_id>/offer/", angles.offer, name="offer_set"),
    path("calibration/<int:calibration_id>/runs/", angles.start_run, name="start_angle_run"),
    path("recordings/<int:recording_id>/angles/", angles.estimate_angles, name="estimate_angles"),
]
