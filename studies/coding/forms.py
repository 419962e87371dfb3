from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from processing.codings.intervals import MEANINGS
from processing.codings.plain import CodingFile, read_plain
from processing.errors import InputError
from processing.tables import MAX_TABLE_BYTES
from studies.catalog.models import Person, Study, Visit
from studies.coding.models import Coding, CodingRole, CodingVersion, Scheme, save_coding
from studies.labs.models import User
from studies.labs.roles import EDITORS

HUMAN_ROLES = [(role.value, role.label) for role in CodingRole if role != CodingRole.AUTOMATIC]
MOST_CODES, LONGEST_CODE = 200, 60


class CodingFileForm(forms.Form):
    coding = forms.FileField(label="Coding file", widget=forms.FileInput({"accept": ".csv,.tsv,.txt,text/csv"}))

    def __init__(self, study: Study, *args: Any) -> None:
        super().__init__(*args)
        self.study = study

    def clean_coding(self) -> CodingFile:
        file: UploadedFile = self.cleaned_data["coding"]
        self.file_name = file.name or ""
        try:
            return read_plain(file.read(MAX_TABLE_BYTES + 1), self.file_name, Scheme.meanings_in(self.study))
        except InputError as error:
            raise forms.ValidationError(f"{error}.") from error


class CodingForm(CodingFileForm):
    person = forms.ChoiceField(label="Whose gaze", choices=Person)
    role = forms.ChoiceField(choices=HUMAN_ROLES, required=False)
    coder_name = forms.CharField(label="Coder", max_length=120, required=False)

    def save(self, visit: Visit, user: User) -> tuple[CodingVersion, list[str]]:
        """Also returns what the user should know about how it was stored."""
        given = self.cleaned_data
        identity = {"person": given["person"], "role": given["role"] or CodingRole.PRIMARY}
        rivals = list(Coding(visit=visit, **identity).rivals())
        lab = visit.coding_labs().filter(pk__in=user.lab_ids(EDITORS)).first()
        identity |= {"coder_name": given["coder_name"], "lab": lab}
        version = save_coding(visit, given["coding"].intervals, **identity, file_name=self.file_name, saved_by=user)
        notes = [f"It takes the place of “{each}”, which is in the bin." for each in rivals if each != version.coding]
        if version.number > 1:
            notes.append(f"It is version {version.number} of that coding, and the earlier ones are kept.")
        return version, notes + [f"{note}." for note in given["coding"].notes[:10]]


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
