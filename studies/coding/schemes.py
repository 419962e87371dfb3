"""The page on which a study defines its codes."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from processing.codings.intervals import MEANINGS
from studies.catalog.models import Study
from studies.coding.forms import MOST_CODES
from studies.coding.models import Coding, CodingVersion, Scheme
from studies.coding.models.schemes import CODE_KEYS
from studies.labs.access import Request, to_use

LONGEST_CODE, MOST_EPISODES, SPARE_ROWS = 60, 24, 3
UNCHOSEN = "#ffffff"


class CodeForm(forms.Form):
    code = forms.CharField(max_length=LONGEST_CODE, required=False)
    meaning = forms.ChoiceField(
        label="Counts as", choices=[("", "Choose…"), *((each, each) for each in MEANINGS)], required=False
    )
    key = forms.ChoiceField(choices=[("", "Any"), *((key, key.upper()) for key in sorted(CODE_KEYS))], required=False)
    colour = forms.RegexField(r"^#[0-9a-fA-F]{6}$", required=False, initial=UNCHOSEN, widget=forms.ColorInput)
    instructions = forms.CharField(label="When to use it", max_length=500, required=False)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, field in self.fields.items():
            field.widget.attrs["aria-label"] = self[name].label

    def clean(self) -> None:
        if self.cleaned_data.get("code") and not self.cleaned_data.get("meaning"):
            raise forms.ValidationError(f"Say what “{self.cleaned_data['code']}” counts as.")
        if any(ord(letter) < 32 for letter in self.cleaned_data.get("code", "")):
            raise forms.ValidationError("A code is one line of text.")


class SchemeForm(forms.Form):
    instructions = forms.CharField(
        label="Instructions, which coders see in the room",
        max_length=10_000,
        required=False,
        widget=forms.Textarea({"rows": 4}),
    )
    episodes = forms.CharField(label="Names of the episodes, with commas between them", max_length=1000, required=False)
    pass_kappa = forms.FloatField(label="Kappa that a new coder needs", min_value=0, max_value=1, step_size=0.01)

    def __init__(self, scheme: Scheme, data: Any) -> None:
        initial = {
            "instructions": scheme.instructions,
            "episodes": ", ".join(scheme.episodes),
            "pass_kappa": scheme.pass_kappa,
        }
        super().__init__(data, initial=initial)
        self.scheme = scheme
        rows = forms.formset_factory(CodeForm, extra=SPARE_ROWS, max_num=MOST_CODES, validate_max=True)
        self.rows = rows(data, initial=[asdict(code) for code in scheme.codes], prefix="codes")

    def clean_episodes(self) -> list[str]:
        names = list(dict.fromkeys(filter(None, map(str.strip, self.cleaned_data["episodes"].split(",")))))
        if len(names) > MOST_EPISODES or any(len(name) > LONGEST_CODE for name in names):
            raise forms.ValidationError(f"Give up to {MOST_EPISODES} names of up to {LONGEST_CODE} characters.")
        return names

    def clean(self) -> None:
        if not self.rows.is_valid():
            raise forms.ValidationError(
                [
                    *self.rows.non_form_errors(),
                    *(error for row in self.rows.errors for errors in row.values() for error in errors),
                ]
            )
        given = [row for row in self.rows.cleaned_data if row.get("code")]
        for name in ("code", "key"):
            values = [row[name].casefold() for row in given if row[name]]
            if twice := next((value for value in values if values.count(value) > 1), None):
                raise forms.ValidationError(f"The {name} “{twice}” is there twice.")
        self.codes = {row["code"].casefold(): row for row in given}
        if not {"at", "away"} <= {row["meaning"] for row in given}:
            raise forms.ValidationError("At least one code must count as at, and one as away.")
        if dropped := set(self.scheme.meanings) - set(self.codes):
            stored = CodingVersion.objects.filter(
                coding__in=Coding.objects.human().filter(visit__study=self.scheme.study)
            )
            for rows in stored.values_list("rows", flat=True).iterator():
                if used := dropped.intersection(code for _, _, code in rows):
                    raise forms.ValidationError(f"“{min(used)}” is used in a stored coding, so it must stay.")

    def save(self) -> None:
        styles = {
            code: {
                "key": row["key"],
                "colour": row["colour"].replace(UNCHOSEN, ""),
                "instructions": row["instructions"],
            }
            for code, row in self.codes.items()
        }
        meanings = {code: row["meaning"] for code, row in self.codes.items()}
        Scheme.objects.update_or_create(
            study=self.scheme.study, defaults=self.cleaned_data | {"meanings": meanings, "styles": styles}
        )


def edit_scheme(request: Request, study_id: int) -> HttpResponse:
    study = to_use(request, Study.objects, study_id, Study.objects.designed_by)
    form = SchemeForm(Scheme.of(study), request.POST or None)
    if form.is_valid():
        form.save()
        messages.success(request, "The scheme is saved. Finished runs keep the meanings that they used.")
        return redirect("edit_scheme", study_id)
    return render(request, "coding/scheme.html", {"study": study, "form": form})
