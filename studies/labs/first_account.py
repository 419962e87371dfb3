"""The one-time link that creates a site's first account."""

from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from studies.labs.forms import AccountForm, AddressField
from studies.labs.members import admit
from studies.labs.models import Lab, User
from studies.labs.roles import Role


def first_account_path() -> str | None:
    """Only someone who can read the secret key can make this, and it works only until an account exists."""
    if User.objects.exists():
        return None
    return reverse("first_account", args=[salted_hmac("first account", "", algorithm="sha256").hexdigest()[:40]])


class FirstAccountForm(AccountForm):
    email = AddressField(help_text="You sign in with this.")
    lab = forms.CharField(label="Your lab's name", max_length=120)
    field_order = ["name", "email"]  # noqa: RUF012

    @transaction.atomic
    def save(self) -> User:
        Lab.objects.named(self.cleaned_data["lab"])
        user = self.create_user(self.cleaned_data["email"], is_first=True)
        for lab in Lab.objects.all():  # Commands may have made some before there was any account.
            admit(user, lab, Role.ADMIN, "the site's first account")
        return user


@login_not_required
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if constant_time_compare(request.path, first_account_path() or ""):
        form = FirstAccountForm(request.POST or None)
        if not form.is_valid():
            return render(request, "labs/first_account.html", {"form": form})
        try:
            login(request, form.save())
            return redirect("/")
        except IntegrityError:  # Someone else used the link at the same moment.
            pass
    return render(request, "labs/link_used.html", status=404)
