"""The one-time link that creates a site's first account."""

from django import forms
from django.contrib.auth import login, password_validation
from django.contrib.auth.decorators import login_not_required
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from studies.labs.models import Lab, Role, User


def first_account_path() -> str | None:
    """Only someone who can read the secret key can make this, and it works only until an account exists."""
    if User.objects.exists():
        return None
    return reverse("first_account", args=[salted_hmac("first account", "", algorithm="sha256").hexdigest()[:40]])


class FirstAccountForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=120, widget=forms.TextInput({"autofocus": True}))
    email = forms.EmailField(help_text="You sign in with this. No mail is sent.", max_length=254)
    password = forms.CharField(
        help_text="At least 10 characters.",
        strip=False,
        validators=[password_validation.validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    lab = forms.CharField(label="Your lab's name", max_length=120)

    @transaction.atomic
    def save(self) -> User:
        given = self.cleaned_data
        user = User(name=given["name"], email=given["email"].lower(), is_first=True)
        user.set_password(given["password"])
        user.save()
        Lab.objects.named(given["lab"])
        for lab in Lab.objects.filter(memberships=None):  # made by commands before there was any account
            lab.memberships.create(user=user, role=Role.ADMIN)
        return user


@login_not_required
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    if constant_time_compare(request.path, first_account_path() or ""):
        form = FirstAccountForm(request.POST or None, label_suffix="")
        if not form.is_valid():
            return render(request, "labs/first_account.html", {"form": form})
        try:
            login(request, form.save())
            return redirect("/")
        except IntegrityError:  # Someone else used the link at the same moment.
            pass
    return render(request, "labs/link_used.html", status=404)
