import time
from collections.abc import Callable

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from studies.labs.middleware import API

View = Callable[[HttpRequest], HttpResponse]
SAME_FORM_WITHIN_S, WAITS, UNDER_WAY = 60, 100, "under way"


def keep_private(get_response: View) -> View:
    """Keep pages, pictures and video out of every cache, so that none stays on a shared computer after signing out."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Cache-Control"] = "private, no-store"
        response["Cross-Origin-Resource-Policy"] = "same-origin"
        return response

    return respond


def no_body_for_head(get_response: View) -> View:
    """Waitress would send it, and the client would take it for the start of the next answer."""

    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.method == "HEAD":
            setattr(response, "streaming_content" if response.streaming else "content", [])
        return response

    return respond


def each_form_once(get_response: View) -> View:
    """A form that is sent twice, as by a double click, acts once, and both lead to the same page.

    Each showing of a page masks its CSRF token anew, so a form that is filled in again is never taken for a repeat.
    """

    def respond(request: HttpRequest) -> HttpResponse:
        signed_in = request.method == "POST" and request.user.is_authenticated and not request.path.startswith(API)
        if not signed_in or "csrfmiddlewaretoken" not in request.POST:
            return get_response(request)
        files = [(name, file.name, file.size) for name, given in request.FILES.lists() for file in given]
        sent = repr([request.user.pk, request.path, list(request.POST.lists()), files])
        key = f"form:{salted_hmac('form', sent, algorithm='sha256').hexdigest()}"
        for _ in range(WAITS):
            if cache.add(key, UNDER_WAY, SAME_FORM_WITHIN_S):
                break
            if (place := cache.get(key, UNDER_WAY)) != UNDER_WAY:
                return HttpResponseRedirect(place)
            time.sleep(0.1)
        response = get_response(request)
        if response.status_code == 302 and not response["Location"].startswith("/accounts/"):
            cache.set(key, response["Location"], SAME_FORM_WITHIN_S)
        else:
            cache.delete(key)
        return response

    return respond
