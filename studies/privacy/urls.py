from django.urls import path

from studies.privacy import bin_page, consent_pages

urlpatterns = [
    path("labs/<int:lab_id>/dyads/", consent_pages.dyad_list, name="dyads"),
    path("labs/<int:lab_id>/withdrawn/", consent_pages.withdrawn_list, name="withdrawn"),
    path("consent/<slug:kind>/<int:pk>/", consent_pages.participant_page, name="participant"),
    path("consent/<slug:kind>/<int:pk>/change/", consent_pages.change_consent, name="change_consent"),
    path("consent/<slug:kind>/<int:pk>/withdraw/", consent_pages.withdraw, name="withdraw"),
    path("consent/<slug:kind>/<int:pk>/undo/", consent_pages.undo_withdrawal, name="undo_withdrawal"),
    path("labs/<int:lab_id>/bin/", bin_page.bin_page, name="bin"),
    path("delete/<slug:kind>/<int:pk>/", bin_page.delete, name="delete"),
    path("restore/<slug:kind>/<int:pk>/", bin_page.restore, name="restore"),
    path("recordings/<int:recording_id>/delete-for-good/", bin_page.purge_video, name="purge_video"),
]
