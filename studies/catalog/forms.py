from typing import Any

from django import forms

from processing.codings.manifest import MOST_OFFSET_MS, OLDEST_DAYS
from processing.errors import InputError
from processing.tracking.target import Region
from processing.wording import sentence
from studies.catalog.models import Consent, Dyad, GroupingField, Recording, Study, Visit
from studies.catalog.recordings import HALVES
from studies.labs.forms import LabForm
from studies.labs.models import Lab, User
from studies.labs.roles import EDITORS

GIVEN_CONSENT = [(level.value, level.label) for level in Consent if level != Consent.WITHDRAWN]


class StudyForm(LabForm):
    name = forms.CharField(label="Name of the study", max_length=200, widget=forms.TextInput({"autofocus": True}))
    field_order = ["name", "lab"]  # noqa: RUF012

    def save(self) -> Study:
        return Study.found(self.cleaned_data["name"], self.cleaned_data["lab"])


class ConsentForm(forms.Form):
    consent = forms.ChoiceField(label="The family's consent", choices=[("", "Choose…"), *GIVEN_CONSENT])


class DetailsForm(forms.Form):
    """A visit's age, and its level in each of the study's grouping fields."""

    age_days = forms.IntegerField(label="Age in days", min_value=0, max_value=OLDEST_DAYS, required=False)

    def __init__(self, study: Study, data: Any = None, visit: Visit | None = None) -> None:
        super().__init__(data, initial={"age_days": visit.age_days} if visit else {})
        self.groups = {f"group_{field.key}": field for field in GroupingField.objects.in_use().filter(study=study)}
        for name, field in self.groups.items():
            choices = [("", "Not given"), *((level, level) for level in field.levels)]
            self.fields[name] = forms.ChoiceField(label=field.name, choices=choices, required=False)
            self.initial[name] = visit.groups.get(field.key) if visit else None

    def save(self, visit: Visit, *, blanks_too: bool) -> None:
        given = {name: value for name, value in self.cleaned_data.items() if value not in ("", None)}
        given = {name: given.get(name) for name in self.fields if name in self.data} if blanks_too else given
        visit.age_days = given.get("age_days", visit.age_days)
        levels = visit.groups | {field.key: given[name] for name, field in self.groups.items() if name in given}
        visit.groups = {key: level for key, level in levels.items() if level}
        visit.save(update_fields=["age_days", "groups"])


class VisitForm(ConsentForm, LabForm):
    """A new dyad with its first visit, or another visit of a dyad that the lab has already."""

    pseudonym = forms.CharField(
        label="Dyad", max_length=60, widget=forms.TextInput({"placeholder": "A pseudonym, never a name"})
    )
    label = forms.CharField(label="Visit", max_length=40, initial="1")

    def __init__(self, study: Study, user: User, *args: Any) -> None:
        super().__init__(Lab.objects.of(user, EDITORS).filter(studies=study), *args)
        self.study, self.user = study, user

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        lab, pseudonym = given["lab"], given["pseudonym"]
        if Dyad.objects.is_gone(lab, pseudonym):
            raise forms.ValidationError(f"Consent was withdrawn for {pseudonym}, so that pseudonym cannot be used.")
        known = Dyad.objects.find(lab, pseudonym)
        if known and given["consent"] not in ("", known.consent):
            raise forms.ValidationError(
                f"{known.lab} has a dyad {known} already, whose consent is {known.consent}. "
                "If this is the same family, choose that consent. If not, use another pseudonym."
            )
        if known and (visit := Visit.objects.find(self.study, known, given["label"])) and visit.binned_at:
            raise forms.ValidationError("That visit is in your lab's bin. Restore it, or give this one another label.")

    def save(self) -> Visit:
        given = self.cleaned_data
        dyad = Dyad.objects.add(given["lab"], given["pseudonym"])
        if not dyad.consent_history.exists():
            dyad.record_consent(given["consent"] or Consent.PENDING, self.user)
        return Visit.objects.add(self.study, dyad, given["label"])


class RecordingForm(forms.ModelForm[Recording]):
    offset_ms = forms.IntegerField(
        label="Offset in ms",
        help_text="The time, in the codings, of this video's first frame. Changing it here moves no coding.",
        min_value=-MOST_OFFSET_MS,
        max_value=MOST_OFFSET_MS,
    )

    class Meta:
        model = Recording
        fields = ("person", "camera", "region")
        labels = {"person": "It shows the", "camera": "Name of the camera (optional)"}  # noqa: RUF012
        help_texts = {"region": "Optional. X,Y,W,H in fractions of the picture: 0.5,0,0.5,1 is its right half."}  # noqa: RUF012

    def clean_region(self) -> str:
        try:
            return str(Region.parse(self.cleaned_data["region"])) if self.cleaned_data["region"] else ""
        except InputError as error:
            raise forms.ValidationError(sentence(error)) from error


class SplitForm(forms.Form):
    half = forms.ChoiceField(
        label="If it shows both, the infant is in its", choices={half: f"{half} half" for half in HALVES}
    )
