from typing import Any

from django import forms
from django.contrib.auth import password_validation

from studies.labs.models import Lab, LabQuerySet, User
from studies.labs.roles import Role


class AddressField(forms.EmailField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=254, **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").lower()


class AccountForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=120, widget=forms.TextInput({"autofocus": True}))
    password = forms.CharField(
        help_text="At least 10 characters.",
        strip=False,
        validators=[password_validation.validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def create_user(self, email: str, *, is_first: bool = False) -> User:
        user = User(name=self.cleaned_data["name"], email=email, is_first=is_first)
        user.set_password(self.cleaned_data["password"])
        user.save()
        return user


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=[("", "Choose…"), *Role.choices])


class InviteForm(RoleForm):
    email = AddressField()


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=60)
    may_change = forms.BooleanField(
        label="It may",
        widget=forms.Select(choices=[("", "Only read"), ("yes", "Read, upload and change")]),
        required=False,
    )


class LabForm(forms.Form):
    """A form that asks which lab only if there is a choice."""

    lab = forms.ModelChoiceField(Lab.objects.none(), empty_label=None)

    def __init__(self, labs: LabQuerySet, *args: Any) -> None:
        super().__init__(*args)
        self.labs = list(labs)
        field = self.fields["lab"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset = labs
        if len(self.labs) == 1:
            field.initial, field.widget, field.required = self.labs[0], forms.HiddenInput(), False

    def clean_lab(self) -> Lab:
        return self.cleaned_data["lab"] or self.labs[0]
