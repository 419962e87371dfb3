from django import forms

from studies.catalog.models import Person
from studies.coding.models import CodingRole

HUMAN_ROLES = [(role.value, role.label) for role in CodingRole if role != CodingRole.AUTOMATIC]
MOST_CODES = 200


class WhoseForm(forms.Form):
    person = forms.ChoiceField(label="Whose gaze", choices=Person)
    role = forms.ChoiceField(choices=HUMAN_ROLES, required=False)
    coder_name = forms.CharField(label="Coder", max_length=120, required=False)

    def clean_role(self) -> str:
        return self.cleaned_data["role"] or CodingRole.PRIMARY


class CodingForm(WhoseForm):
    coding = forms.FileField(label="Coding file")
