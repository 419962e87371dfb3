"""Who is asking: a browser with its session, or a program with its token."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone

from studies.labs import audit
from studies.labs.models import Token, User

View = Callable[[HttpRequest], HttpResponse]
API = "/api/v1/"
OPEN = ("/accounts/", "/healthz")


def identify(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        way = "browser"
        if request.path.startswith(API):  # A cookie counts for nothing here, so no other site can forge a request.
            token = presented_token(request)
            if refusal := refuse_token(request, token):
                return refusal
            assert token
            request.user, way = token.user, f"token “{token}”"
        elif isinstance(request.user, User) and not request.path.startswith(OPEN) and (why := unready(request.user)):
            if request.headers.get("Sec-Fetch-Dest", "document") == "document":
                messages.info(request, why)
            return redirect("mfa_activate_totp")
        before = audit.origin.set(f"{way}, {request.META.get('REMOTE_ADDR', '')}")
        try:
            return get_response(request)
        finally:
            audit.origin.reset(before)

    return respond


def unready(user: User) -> str:
    lab = user.lab_requiring_two_factor
    return f"{lab} requires two-factor sign-in. Set it up to go on." if lab and not user.has_two_factor else ""


def presented_token(request: HttpRequest) -> Token | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    tokens = Token.objects.opened_by(secret.strip()).filter(user__is_active=True).select_related("user")
    token = tokens.first() if scheme.lower() == "bearer" else None
    if token and token.used_on != timezone.localdate():
        Token.objects.filter(pk=token.pk).update(used_on=timezone.localdate())
    return token


def refuse_token(request: HttpRequest, token: Token | None) -> HttpResponse | None:
    if token is None:
        detail = "Send a token that still works, in the header “Authorization: Bearer …”."
        return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})
    if request.method not in ("GET", "HEAD") and not token.may_change:
        return JsonResponse({"detail": "This token may only read."}, status=403)
    if why := unready(token.user):
        return JsonResponse({"detail": why}, status=403)
    return None
