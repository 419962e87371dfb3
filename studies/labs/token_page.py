"""A user's API tokens."""

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies.labs import audit
from studies.labs.access import Request
from studies.labs.forms import TokenForm
from studies.labs.models import Action, Token

MOST_TOKENS = 50


@reauthentication_required  # A token outlives the session, which may be on a shared computer.
def token_page(request: Request) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), ""
    tokens = Token.objects.working().filter(user=request.user).order_by("-pk")
    if form.is_valid() and tokens.count() >= MOST_TOKENS:
        form.add_error(None, f"You can have {MOST_TOKENS} tokens. Revoke one first.")
    if form.is_valid():
        with transaction.atomic():
            secret = Token(user=request.user, **form.cleaned_data).issue()
            audit.of_account(request.user, Action.SECURITY, f"Made the token “{form.cleaned_data['name']}”")
        form = TokenForm()
    return render(request, "labs/tokens.html", {"form": form, "tokens": tokens, "secret": secret})


@require_POST
@transaction.atomic
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    token = get_object_or_404(Token, user=request.user, pk=token_id)
    audit.of_account(request.user, Action.SECURITY, f"Revoked the token “{token}”")
    token.delete()
    messages.success(request, f"“{token}” no longer works.")
    return redirect("tokens")
