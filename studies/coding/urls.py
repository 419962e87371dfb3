from django.urls import path

from studies.coding import assigning, views

urlpatterns = [
    path("studies/<int:study_id>/visits/", views.add_visit, name="add_visit"),
    path("studies/<int:study_id>/codes/", views.edit_scheme, name="edit_scheme"),
    path("visits/<int:visit_id>/codings/", views.add_coding, name="add_coding"),
    path("coding-versions/<int:version_id>.csv", views.download_coding, name="download_coding"),
    path("visits/<int:visit_id>/assign/", assigning.assign, name="assign"),
    path("to-code/", assigning.queue, name="assignments"),
    path("to-code/<int:assignment_id>/", assigning.assignment_page, name="assignment"),
    path("to-code/<int:assignment_id>/<int:recording_id>.mp4", assigning.play_assigned, name="play_assigned"),
]
