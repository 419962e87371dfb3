from collections.abc import Callable

from django.http import HttpResponse
from django.urls import path

from studies.reports import models_page, run_page, study_page, versus, visit_page
from studies.reports.angles import pages, traces
from studies.reports.coders import board, reliability_page
from studies.reports.documents import pages as documents
from studies.reports.looking import pages as looking

SCOPES = {"study": "studies/<int:study_id>", "run": "runs/<int:run_id>"}
OF_BOTH: dict[str, tuple[str, Callable[..., HttpResponse]]] = {
    "measures": ("measures/", looking.measures_page),
    "measures_chart": ("measures/charts/<slug:chart>.<slug:form>", looking.measures_chart),
    "measures_table": ("measures/<str:table>", looking.measures_table),
    "timelines": ("timelines/", looking.timelines_page),
    "reports": ("reports/", documents.reports_page),
    "make_report": ("reports/new/", documents.make_report),
}

urlpatterns = [
    path("studies/<int:study_id>/", study_page.study_page, name="study"),
    path("studies/<int:study_id>/coding/", board.board, name="board"),
    path("studies/<int:study_id>/reliability/", reliability_page.reliability_page, name="reliability"),
    path("studies/<int:study_id>/reliability.csv", reliability_page.reliability_table, name="reliability_table"),
    path("studies/<int:study_id>/drift.<slug:form>", reliability_page.drift_chart, name="drift_chart"),
    path("studies/<int:study_id>/models/", models_page.models_page, name="models"),
    path("studies/<int:study_id>/rules/", looking.set_rules, name="set_rules"),
    *(
        path(f"{start}/{route}", view, name=f"{scope}_{name}")
        for scope, start in SCOPES.items()
        for name, (route, view) in OF_BOTH.items()
    ),
    path("reports/<int:report_id>/<str:document>", documents.report_file, name="report_file"),
    path("visits/<int:visit_id>/", visit_page.visit_page, name="visit"),
    path("runs/<int:run_id>/", run_page.run_page, name="run"),
    path("runs/<int:run_id>/charts/<slug:topic>/<slug:chart>.<slug:form>", run_page.run_chart, name="run_chart"),
    path("runs/<int:run_id>/files/<str:name>", run_page.run_file, name="run_file"),
    path("runs/<int:run_id>/compare/", versus.versus_page, name="versus"),
    path("runs/<int:run_id>/compare.<slug:form>", versus.versus_chart, name="versus_chart"),
    path("calibration/", pages.set_list, name="calibration_sets"),
    path("calibration/<int:calibration_id>/", pages.set_page, name="calibration_set"),
    path("traces/<int:trace_id>/", traces.trace_data, name="trace_data"),
    path("traces/<int:trace_id>.csv", traces.trace_table, name="trace_table"),
]
