"""A study's own grouping fields, such as condition or risk group."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from processing.names import folded
from processing.tables import plain_heading
from studies.catalog.models import GroupingField, Study
from studies.labs.access import Request, to_see, to_use
from studies.web import accepted

MOST_FIELDS, MOST_LEVELS, LONGEST_LEVEL = 20, 50, 60
TAKEN = ("lab", "dyad", "visit", "person", "episode", "source", "consent", "age", "age_days")  # columns of downloads


class GroupingForm(forms.Form):
    name = forms.CharField(max_length=40, widget=forms.TextInput({"placeholder": "Condition"}))
    levels = forms.CharField(
        label="Its levels, with commas between them", widget=forms.TextInput({"placeholder": "touch, no touch"})
    )

    def __init__(self, field: GroupingField, data: Any = None) -> None:
        initial = {"name": field.name, "levels": ", ".join(field.levels)}
        super().__init__(data, initial=initial, auto_id=f"field_{field.pk}_%s")
        self.field = field

    def clean_name(self) -> str:
        name, others = self.cleaned_data["name"], self.field.study.grouping_fields.exclude(pk=self.field.pk)
        if not plain_heading(name):
            raise forms.ValidationError("It needs a letter or a digit.")
        if plain_heading(name) in (*TAKEN, *(plain_heading(other.name) for other in others)):
            raise forms.ValidationError(f"“{name}” is taken: by gazeweb, by another field, or by one in the bin.")
        if sum(not other.binned_at for other in others) >= MOST_FIELDS:
            raise forms.ValidationError(f"A study can have {MOST_FIELDS} grouping fields.")
        return name

    def clean_levels(self) -> list[str]:
        parts = (part.strip() for part in self.cleaned_data["levels"].replace(";", ",").split(","))
        levels = list({folded(part): part for part in parts if part}.values())
        if not 0 < len(levels) <= MOST_LEVELS or any(len(level) > LONGEST_LEVEL for level in levels):
            raise forms.ValidationError(f"Give 1 to {MOST_LEVELS} levels of up to {LONGEST_LEVEL} characters.")
        used = {groups.get(self.field.key) for groups in self.field.study.visits.values_list("groups", flat=True)}
        if dropped := used.intersection(self.field.levels).difference(levels):
            raise forms.ValidationError(f"A visit has the level “{min(dropped)}”, so it must stay.")
        return levels

    def save(self) -> None:
        self.field.name, self.field.levels = self.cleaned_data["name"], self.cleaned_data["levels"]
        self.field.save()


@require_safe
def study_groups(request: Request, study_id: int) -> HttpResponse:
    study = to_see(request, Study.objects, study_id)
    context = {
        "study": study,
        "forms": [GroupingForm(field) for field in GroupingField.objects.in_use().filter(study=study)],
        "new": GroupingForm(GroupingField(study=study)),
        "designs": Study.objects.designed_by(request.user).filter(pk=study_id).exists(),
    }
    return render(request, "catalog/study_groups.html", context)


@require_POST
def add_grouping(request: Request, study_id: int) -> HttpResponse:
    return save(request, GroupingField(study=to_use(request, Study.objects, study_id, Study.objects.designed_by)))


@require_POST
def edit_grouping(request: Request, field_id: int) -> HttpResponse:
    return save(request, to_use(request, GroupingField.objects, field_id, GroupingField.objects.deletable_by))


@transaction.atomic
def save(request: Request, field: GroupingField) -> HttpResponse:
    Study.objects.select_for_update().get(pk=field.study_id)
    if accepted(request, form := GroupingForm(field, request.POST)):
        form.save()
        messages.success(request, f"“{field}” is saved.")
    return redirect(field)
