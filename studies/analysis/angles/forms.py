import re
from typing import Any

from django import forms

from processing.angles.table import MOST_FILES
from studies.analysis.forms import METHODS
from studies.analysis.models import AngleEntry, CalibrationSet, Model, Run
from studies.catalog.forms import GIVEN_CONSENT
from studies.catalog.models import ANALYSABLE, Study
from studies.jobs.models import Job
from studies.labs.forms import LabForm
from studies.labs.models import User

ANGLE_METHODS = METHODS | {"paper": "As in Takatani et al."}


class SetConsentForm(forms.Form):
    consent = forms.ChoiceField(label="Consent of the people in it", choices=[("", "Choose…"), *GIVEN_CONSENT])


class OfferForm(forms.Form):
    study = forms.ModelChoiceField(
        Study.objects.none(), label="Offer it to the labs of a study", empty_label="No, our lab alone", required=False
    )

    def __init__(self, calibration: CalibrationSet, data: Any = None) -> None:
        super().__init__(data, initial={"study": calibration.study_id})
        self.fields["study"].queryset = Study.objects.in_use().filter(labs=calibration.lab)  # type: ignore[attr-defined]


class CalibrationSetForm(SetConsentForm, LabForm):
    name = forms.CharField(label="Name of the set", max_length=200)
    listing = forms.JSONField(label="Files", error_messages={"required": "Choose a folder, or some files."})

    def clean_listing(self) -> list[Any]:
        listing = self.cleaned_data["listing"]
        if not (isinstance(listing, list) and len(listing) <= MOST_FILES and all(map(is_file, listing))):
            raise forms.ValidationError(f"Choose up to {MOST_FILES} files.")
        return listing

    def save(self, user: User) -> CalibrationSet:
        """The same files under the same name again are an upload that broke off, which then goes on."""
        given = self.cleaned_data
        waiting = given["lab"].calibration_sets.filter(name=given["name"], import_job=None, table="", binned_at=None)
        calibration = next((each for each in waiting if each.listing == given["listing"]), CalibrationSet(**given))
        calibration.consent, calibration.added_by = given["consent"], user
        calibration.save()
        return calibration


def is_file(item: object) -> bool:
    match item:
        case [str(name), int(size)]:
            return size >= 0 and 0 < len(name) <= 1000 and not re.search("[\0\ud800-\udfff]", name)
    return False


class AngleRunForm(forms.Form):
    method = forms.ChoiceField(choices=ANGLE_METHODS)
    criterion = forms.ChoiceField(
        label="The paper’s method selects by", choices={name: name.upper() for name in ("aic", "mdl", "bic")}
    )
    unseen = forms.BooleanField(
        label="Estimate each subject from",
        widget=forms.Select(choices=[("", "Their own training images"), ("yes", "The other subjects alone")]),
        required=False,
    )


class TraceForm(forms.Form):
    """Offers the models of the latest runs: each calibrated subject's, and the one for anybody else."""

    model = forms.ChoiceField(label="Who is this, in which calibration set?")
    RUNS_OFFERED = 10

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        finished = Run.objects.visible_to(user).in_use().filter(job__status=Job.Status.DONE)
        finished = finished.filter(calibration__in=CalibrationSet.objects.in_use())
        runs = list(finished.select_related("calibration").order_by("-pk")[: self.RUNS_OFFERED])
        fitted = AngleEntry.objects.filter(run__in=runs, subject__person__consent__in=ANALYSABLE).exclude(model="")
        entries = fitted.values_list("run", "pk", "subject__name")
        models = Model.objects.filter(run__in=runs).exclude(run__in=Run.objects.outdated())
        shared = set(models.values_list("run", flat=True))
        options = {run.pk: {f"{run.pk}:": "Someone who was not calibrated"} if run.pk in shared else {} for run in runs}
        for run_id, entry_id, name in entries:
            options[run_id][f"{run_id}:{entry_id}"] = name
        self.groups = [(f"{run.scope}, {run}", list(options[run.pk].items())) for run in runs if options[run.pk]]
        self.fields["model"].choices = [("", "Choose…"), *self.groups]  # type: ignore[attr-defined]

    def clean_model(self) -> tuple[Run, AngleEntry | None]:
        run_id, entry_id = self.cleaned_data["model"].split(":")
        return Run.objects.get(pk=run_id), AngleEntry.objects.get(pk=entry_id) if entry_id else None
