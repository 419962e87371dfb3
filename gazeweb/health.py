"""What the site says of itself: that it is well, or why it could not answer."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.defaults import server_error

from processing.wording import sentence
from studies.jobs.outages import outage


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        connection.cursor().execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("no database", content_type="text/plain", status=503)
    return HttpResponse("ok", content_type="text/plain")


def failure(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the exception. An outage is named, and anything else is our fault."""
    error = sys.exception()
    if not (what := error and outage(error)):
        return server_error(request)
    detail = f"{sentence(what)} Nothing that was saved before is lost. Try again in a while."
    if "text/html" in request.headers.get("Accept", ""):
        return HttpResponse(render_to_string("503.html", {"detail": detail}), status=503)
    return JsonResponse({"detail": detail, "errors": [detail]}, status=503)
