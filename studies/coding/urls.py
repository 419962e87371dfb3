from django.urls import path

from studies.coding import views

urlpatterns = [
    path("studies/<int:study_id>/visits/", views.add_visit, name="add_visit"),
    path("studies/<int:study_id>/codes/", views.edit_scheme, name="edit_scheme"),
    path("visits/<int:visit_id>/codings/", views.add_coding, name="add_coding"),
    path("codings/<int:coding_id>/set-aside/", views.set_coding_aside, name="set_coding_aside"),
    path("codings/<int:coding_id>/bring-back/", views.bring_coding_back, name="bring_coding_back"),
    path("coding-versions/<int:version_id>.csv", views.download_coding, name="download_coding"),
]
