from typing import Any

from django import forms

from processing.errors import InputError
from processing.tracking.target import Region
from processing.wording import sentence
from studies.catalog.models import Consent, Dyad, Recording, Study, Visit
from studies.labs.models import EDITORS, Lab, LabQuerySet, User

GIVEN_CONSENT = [(level.value, level.label) for level in Consent if level != Consent.WITHDRAWN]
MOST_OFFSET_MS = 24 * 3_600_000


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
            field.initial, field.widget, field.disabled = self.labs[0], forms.HiddenInput(), True


class StudyForm(LabForm):
    name = forms.CharField(label="Name of the study", max_length=200, widget=forms.TextInput({"autofocus": True}))
    field_order = ["name", "lab"]  # noqa: RUF012

    def save(self) -> Study:
        return Study.found(self.cleaned_data["name"], self.cleaned_data["lab"])


class VisitForm(LabForm):
    """A new dyad with its first visit, or another visit of a dyad that the lab has already."""

    pseudonym = forms.CharField(
        label="Dyad", max_length=60, widget=forms.TextInput({"placeholder": "A pseudonym, never a name"})
    )
    label = forms.CharField(label="Visit", max_length=40, initial="1")
    consent = forms.ChoiceField(label="The family's consent", choices=[("", "Choose…"), *GIVEN_CONSENT])

    def __init__(self, study: Study, user: User, *args: Any) -> None:
        super().__init__(Lab.objects.of(user, EDITORS).filter(studies=study), *args)
        self.study, self.user = study, user

    def clean(self) -> None:
        given = self.cleaned_data
        known = None if self.errors else Dyad.objects.find(given["lab"], given["pseudonym"])
        if known and known.consent != given["consent"]:
            raise forms.ValidationError(
                f"{known.lab} has a dyad {known} already, whose consent is {known.consent}. "
                "If this is the same family, choose that consent. If not, use another pseudonym."
            )

    def save(self) -> Visit:
        given = self.cleaned_data
        dyad = Dyad.objects.add(given["lab"], given["pseudonym"])
        if not dyad.consent_history.exists():
            dyad.record_consent(given["consent"], self.user)
        return Visit.objects.add(self.study, dyad, given["label"])


class ConsentForm(forms.Form):
    consent = forms.ChoiceField(label="The family's consent, for all of this dyad's visits", choices=GIVEN_CONSENT)


class RecordingForm(forms.ModelForm[Recording]):
    offset_ms = forms.IntegerField(
        label="Offset in ms",
        help_text="The time, in the codings, of this video's first frame.",
        min_value=-MOST_OFFSET_MS,
        max_value=MOST_OFFSET_MS,
    )

    class Meta:
        model = Recording
        fields = ("person", "offset_ms", "region")
        labels = {"person": "It shows the"}  # noqa: RUF012
        help_texts = {"region": "Optional. X,Y,W,H in fractions of the picture: 0.5,0,0.5,1 is its right half."}  # noqa: RUF012

    def clean_region(self) -> str:
        try:
            return str(Region.parse(self.cleaned_data["region"])) if self.cleaned_data["region"] else ""
        except InputError as error:
            raise forms.ValidationError(sentence(error)) from error
