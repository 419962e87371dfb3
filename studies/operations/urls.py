from django.urls import path

from studies.operations import pages

urlpatterns = [
    path("operations/", pages.operations_page, name="operations"),
    path("operations/jobs/<int:job_id>/retry/", pages.retry, name="retry_job"),
]
