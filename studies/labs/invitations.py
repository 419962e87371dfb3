"""Sending and using the links that invite a person to a lab, or a lab to a study."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.db import IntegrityError, transaction
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from processing.errors import InputError
from studies.labs import audit, mail
from studies.labs.access import Request
from studies.labs.forms import AccountForm
from studies.labs.models import Action, Event, Link, User

MOST_A_DAY = 200
L = TypeVar("L", bound=Link)


def invite(request: Request, link: Link, back: str, **same: Any) -> HttpResponse:
    """Mail the link, or else show it to be copied. It takes the place of an earlier one with the `same` values."""
    today = Event.objects.filter(lab=link.lab, action=Action.INVITATION, at__gt=timezone.now() - timedelta(days=1))
    if today.count() >= MOST_A_DAY:
        raise InputError(f"a lab can send {MOST_A_DAY} invitations a day. Send the rest tomorrow")
    with transaction.atomic():
        type(link).objects.filter(lab=link.lab, email=link.email, **same).delete()
        link.invited_by = request.user
        url = request.build_absolute_uri(reverse(link.VIEW, args=[link.issue()]))
        audit.in_lab(link.lab_id, Action.INVITATION, request.user, link.email, f"Invited to {link.offer}")
    context = {"invitation": link, "link": url, "back": back}
    if mail.send(link.email, "You are invited", "labs/mail/invitation.txt", context):
        messages.success(request, f"The invitation is on its way to {link.email}.")
        return redirect(back)
    return render(request, "labs/copy_link.html", context | {"mail_failed": settings.SENDS_MAIL})


@transaction.atomic
def cancel(request: Request, link: Link) -> None:
    audit.in_lab(link.lab_id, Action.INVITATION, request.user, link.email, f"No longer invited to {link.offer}")
    link.delete()
    messages.success(request, f"The link for {link.email} no longer works.")


def use_link(
    request: HttpRequest,
    link: L | None,
    accept: Callable[[L, User, Any], str],
    questions: Callable[[L, User | None, Any], Form] = lambda link, user, data: Form(data),
) -> HttpResponse:
    """The page behind a link. `accept` gets the user and the answered `questions`, and returns where to go next."""
    if link is None:
        return render(request, "labs/link_used.html", status=404)
    user = User.objects.filter(email=link.email).first()
    # An account that exists must be signed in to, or the link would get round its password and its second factor.
    if (request.user.is_authenticated or user) and request.user != user:
        return render(request, "labs/invitation_sign_in.html", {"invitation": link})
    data = request.POST if request.method == "POST" else None
    account, form = None if user else AccountForm(data), questions(link, user, data)
    if not all([form.is_valid(), account is None or account.is_valid()]):
        return render(request, "labs/invitation.html", {"invitation": link, "account": account, "form": form})
    try:
        with transaction.atomic():
            if not type(link).objects.filter(pk=link.pk).delete()[0]:
                return render(request, "labs/link_used.html", status=404)
            user = account.create_user(link.email) if account else user
            assert user
            next_page = accept(link, user, form)
    except IntegrityError:  # The address or the lab's name was taken in the same moment.
        return redirect(request.path)
    if account:
        login(request, user)
    return redirect(next_page)
