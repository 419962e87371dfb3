from django import forms

from processing.errors import InputError
from processing.gaze.settings import CURVE_STRIDES, MOST_ADAPT_S, Settings
from processing.wording import sentence

METHODS = {"default": "Default", "paper": "As in Cadavid et al."}
WEIGHTINGS = {"binary": "0 or 1", "heat": "Heat kernel"}


class RunForm(forms.Form):
    method = forms.ChoiceField(choices=METHODS, initial=Settings.method)
    svm_stride = forms.TypedChoiceField(
        label="Train on every m-th frame", choices={m: f"m = {m}" for m in CURVE_STRIDES}, coerce=int
    )
    weighting = forms.ChoiceField(label="Weights in the neighbour graph", choices=WEIGHTINGS)
    seed = forms.IntegerField(min_value=0, max_value=2**31 - 1, initial=Settings.seed)
    adapt_s = forms.IntegerField(
        label="Adapt to each person with the first … seconds of their coding, which are not scored",
        min_value=0,
        max_value=MOST_ADAPT_S,
        initial=Settings.adapt_s,
        required=False,
    )

    def clean(self) -> None:
        self.cleaned_data["adapt_s"] = self.cleaned_data.get("adapt_s") or 0
        try:
            Settings(**self.cleaned_data)
        except InputError as error:
            raise forms.ValidationError(sentence(str(error))) from error


class MomentForm(forms.Form):
    """A frame that the user chose on the review page, by its time on the video's clock."""

    time_ms = forms.IntegerField(label="Frame", min_value=0, max_value=10**9)


class PointerForm(MomentForm):
    x = forms.FloatField(min_value=0, max_value=1)
    y = forms.FloatField(min_value=0, max_value=1)
