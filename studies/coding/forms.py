from django import forms
from django.http import QueryDict

from processing.codings.intervals import MEANINGS
from studies.catalog.models import Person, Study
from studies.coding.models import Coding, CodingRole, CodingVersion, Scheme

HUMAN_ROLES = [(role.value, role.label) for role in CodingRole if role != CodingRole.AUTOMATIC]
MOST_CODES, LONGEST_CODE = 200, 60


class WhoseForm(forms.Form):
    person = forms.ChoiceField(label="Whose gaze", choices=Person)
    role = forms.ChoiceField(choices=HUMAN_ROLES, required=False)
    coder_name = forms.CharField(label="Coder", max_length=120, required=False)

    def clean_role(self) -> str:
        return self.cleaned_data["role"] or CodingRole.PRIMARY


class CodingFileForm(forms.Form):
    coding = forms.FileField(label="Coding file")


class CodingForm(CodingFileForm, WhoseForm):
    pass


class SchemeForm(forms.Form):
    at = forms.CharField(label="Codes that count as at", help_text="Looking at the partner's face.")
    away = forms.CharField(label="Codes that count as away", help_text="Looking anywhere else.")
    uncodable = forms.CharField(
        label="Codes that count as uncodable", help_text="The coder could not tell.", required=False
    )

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        codes = Scheme.meanings_in(study)
        listed = {meaning: ", ".join(code for code in codes if codes[code] == meaning) for meaning in MEANINGS}
        super().__init__(data, initial=listed)
        self.study = study

    def clean(self) -> None:
        self.meanings: dict[str, str] = {}
        for meaning, listed in self.cleaned_data.items():
            for code in filter(None, (part.strip().casefold() for part in listed.split(","))):
                if self.meanings.setdefault(code, meaning) != meaning:
                    raise forms.ValidationError(f"“{code}” cannot count as both {self.meanings[code]} and {meaning}.")
        if len(self.meanings) > MOST_CODES or any(len(code) > LONGEST_CODE for code in self.meanings):
            raise forms.ValidationError(f"A study can have {MOST_CODES} codes of up to {LONGEST_CODE} characters.")
        if dropped := set(Scheme.meanings_in(self.study)) - set(self.meanings):
            stored = CodingVersion.objects.filter(coding__in=Coding.objects.human().filter(visit__study=self.study))
            for rows in stored.values_list("rows", flat=True).iterator():
                if used := dropped.intersection(code for _, _, code in rows):
                    raise forms.ValidationError(f"“{min(used)}” is used in a stored coding, so it must stay.")

    def save(self) -> None:
        Scheme.objects.update_or_create(study=self.study, defaults={"meanings": self.meanings})
