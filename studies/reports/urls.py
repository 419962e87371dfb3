from django.urls import path

from studies.reports import models_page, run_page, study_page, visit_page
from studies.reports.angles import pages, traces
from studies.reports.coders import board, reliability

urlpatterns = [
    path("studies/<int:study_id>/", study_page.study_page, name="study"),
    path("studies/<int:study_id>/coding/", board.board, name="board"),
    path("studies/<int:study_id>/reliability/", reliability.reliability_page, name="reliability"),
    path("studies/<int:study_id>/reliability.csv", reliability.reliability_table, name="reliability_table"),
    path("studies/<int:study_id>/drift.svg", reliability.drift_chart, name="drift_chart"),
    path("studies/<int:study_id>/models/", models_page.models_page, name="models"),
    path("visits/<int:visit_id>/", visit_page.visit_page, name="visit"),
    path("runs/<int:run_id>/", run_page.run_page, name="run"),
    path("runs/<int:run_id>/charts/<slug:topic>/<slug:chart>.svg", run_page.run_chart, name="run_chart"),
    path("runs/<int:run_id>/files/<str:name>", run_page.run_file, name="run_file"),
    path("calibration/", pages.set_list, name="calibration_sets"),
    path("calibration/<int:calibration_id>/", pages.set_page, name="calibration_set"),
    path("traces/<int:trace_id>/", traces.trace_data, name="trace_data"),
    path("traces/<int:trace_id>.csv", traces.trace_table, name="trace_table"),
]
