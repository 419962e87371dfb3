"""The API as a whole: who is let in, how errors are worded, and how fast it may be called."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import ValidationError
from ninja.security import HttpBearer
from ninja.throttling import AuthRateThrottle

from processing import __version__
from processing.errors import InputError
from processing.wording import sentence
from studies.api import codings, gaze_models, reports, runs, studies, videos

CALLS_A_MINUTE = 1200


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> object:
        """`studies.labs.middleware` has checked the token already, before any address was looked at."""
        return request.user.pk


api = NinjaAPI(
    title="gazeweb",
    version=__version__,
    description="Studies, dyads, upload, codings, runs, results, models and reports.",
    urls_namespace="api",
    docs_url=None,
    auth=Token(),
    throttle=AuthRateThrottle(f"{CALLS_A_MINUTE}/m"),
)
for module in (studies, videos, codings, runs, gaze_models, reports):
    api.add_router("", module.router)


@api.exception_handler(InputError)
def refused(request: HttpRequest, error: InputError) -> HttpResponse:
    return api.create_response(request, {"detail": sentence(error)}, status=400)


@api.exception_handler(ValidationError)
def malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    detail = " ".join(sentence(f"{each['msg']}: {each['loc'][-1]}") for each in error.errors)
    return api.create_response(request, {"detail": detail}, status=422)


@api.exception_handler(PermissionDenied)
def forbidden(request: HttpRequest, error: PermissionDenied) -> HttpResponse:
    return api.create_response(
        request, {"detail": "Your role, or the family's consent, does not allow this."}, status=403
    )


@api.exception_handler(Http404)
def missing(request: HttpRequest, error: Http404) -> HttpResponse:
    return api.create_response(request, {"detail": "This does not exist, or you may not see it."}, status=404)
