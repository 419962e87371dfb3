"""The preview of a coding file against its video, where the user says how to read it."""

from collections import Counter
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from processing.codings.choices import WHOLE_VIDEO, Choices, Question
from processing.codings.formats.stored import Track
from processing.codings.intervals import in_meanings
from processing.codings.settling import Importer
from processing.errors import InputError
from processing.wording import sentence
from studies.catalog.models import Recording
from studies.catalog.recordings import request_playback
from studies.coding.forms import MOST_CODES, WhoseForm
from studies.coding.imports import intake
from studies.coding.models import REFERENCE_ROLES, Coding, CodingUpload, SavedChoices, Scheme
from studies.labs.access import Request, to_see
from studies.web import download, problems

UNSAID, CODE = "?", "code:"
MOST_DOUBTS = 2000
PER_FILE = {"offset_ms", "where"}
ASKED = {"track": "Choose the track that holds the gaze.", "codes": "Say what each of the file’s codes counts as."}


class ChoicesForm(WhoseForm):
    recording = forms.ModelChoiceField(Recording.objects.none(), required=False)
    visit_clock = forms.BooleanField(required=False)
    track = forms.CharField(required=False, strip=False)
    where_column, where_value = forms.CharField(required=False), forms.CharField(required=False)
    onset_column, offset_column = forms.CharField(required=False), forms.CharField(required=False)
    unit, uncoded, within = (
        forms.CharField(required=False),
        forms.CharField(required=False),
        forms.CharField(required=False),
    )
    fps = forms.FloatField(label="Frames a second", required=False)
    first_frame, gap = forms.IntegerField(required=False), forms.IntegerField(required=False)
    offset_ms = forms.IntegerField(label="Offset", required=False)
    skip_doubtful = forms.BooleanField(required=False)
    save_as = forms.CharField(max_length=60, required=False)

    def __init__(self, upload: CodingUpload, data: Any) -> None:
        super().__init__(data)
        self.fields["recording"].queryset = Recording.objects.in_use().filter(visit=upload.visit)  # type: ignore[attr-defined]

    def apply(self, upload: CodingUpload) -> None:
        if errors := problems(self):
            raise InputError(" ".join(errors))
        given, before = self.cleaned_data, upload.choices
        values = {name: value for name, value in given.items() if name in Choices.model_fields}
        wanted = [part.strip() for part in given["where_value"].split(";") if part.strip()]
        values["where"] = [f"{given['where_column']}={value}" for value in wanted if given["where_column"]]
        codes = {name.removeprefix(CODE): str(self.data[name]) for name in self.data if name.startswith(CODE)}
        # What was proposed for the last track says nothing of this one.
        if given["track"] != self.data.get("shown_track"):
            codes, values["skip_doubtful"] = {"": UNSAID}, False
        values["codes"] = {code: target for code, target in (before.codes | codes).items() if target != UNSAID}
        upload.choice_values = Choices(meanings=before.meanings).but(**values).model_dump(exclude_defaults=True)
        if upload.person != given["person"] and upload.recording == given["recording"]:
            given["recording"] = intake.camera_on(upload.visit, given["person"])
        for name in ("person", "role", "coder_name", "recording", "visit_clock"):
            setattr(upload, name, given[name])


def findings(upload: CodingUpload) -> dict[str, Any]:
    """As much as can be said under the choices so far. What stops it is in `asked` and `obstacle`."""
    found: dict[str, Any] = {"lanes": [], "obstacle": ""}
    footage = intake.footage_for(upload)
    try:
        try:
            importer = intake.importer_of(upload)
        except InputError:  # The row filter or the columns do not fit, and must stay on the page to be put right.
            found["coding"] = intake.importer_of(CodingUpload(visit=upload.visit, file=upload.file)).coding
            raise
        found["coding"] = importer.coding
        found["track"] = track = importer.track()
        found |= {"stored": track.stored, "codes": code_rows(importer, track)}
        with suppress(Question):
            found["own_shift"] = importer.stated_shift_ms(track.stored, footage)
        settled = importer.settle(footage)
        doubts = sorted(settled.doubts, key=lambda doubt: not doubt.level)
        found |= {
            "doubts": doubts[:MOST_DOUBTS],
            "doubt_count": len(doubts),
            "serious": sum(bool(each.level) for each in doubts),
        }
        found["lanes"] = [
            {"kind": "human", "label": "This file", "rows": in_meanings(settled.intervals, importer.meanings)}
        ]
        found["count"] = len(settled.intervals)
        if settled.intervals:
            found["span"] = (settled.intervals[0].onset_ms, settled.intervals[-1].offset_ms)
        if not found["serious"] or upload.choices.skip_doubtful:
            importer.require_sound(settled)
            found["ready"] = True
    except Question as question:
        found |= {"asked": question.choice, "obstacle": ASKED.get(question.choice) or sentence(question.text)}
    except InputError as error:
        found["obstacle"] = sentence(str(error).removeprefix(upload.file_name).lstrip(",: "))
    return found


def code_rows(importer: Importer, track: Track) -> list[dict[str, Any]]:
    targets = importer.targets(track)
    if len(targets) > MOST_CODES:
        raise InputError(f"this track has {len(targets)} different values, which can hardly be codes. Choose another")
    counts, spelt = Counter[str](), {}
    for code, count in Counter(mark.code for mark in (*track.stored.marks, *track.stored.overrides)).items():
        counts[code.casefold()] += count
        spelt[code.casefold()] = code
    return [
        {
            "code": code,
            "spelt": spelt[code],
            "count": counts[code],
            "target": UNSAID if targets[code] is None else targets[code],
        }
        for code in sorted(targets)
    ]


def others_waiting(request: Request, upload: CodingUpload) -> Any:
    waiting = CodingUpload.objects.visible_to(request.user).filter(visit__study=upload.visit.study, lab=upload.lab)
    return waiting.filter(layout=upload.layout, person=upload.person).exclude(pk=upload.pk).exclude(problem="")


def reusable(upload: CodingUpload, *, per_file_too: bool) -> Choices:
    """Without what holds for this one file, and with what the study's codes mean, for a study that has others."""
    importer = intake.importer_of(upload)
    track = importer.track()
    values = upload.choices.model_dump(exclude={"skip_doubtful"} | (set() if per_file_too else PER_FILE))
    values["codes"] = upload.choices.codes | {code: target or "" for code, target in importer.targets(track).items()}
    values["meanings"] = {code: meaning for code, meaning in importer.meanings.items() if code != meaning}
    return Choices.model_validate(values | {"track": track.short or track.name})


def preview(request: Request, coding_upload_id: int) -> HttpResponse:
    upload, error = to_see(request, CodingUpload.objects, coding_upload_id), ""
    upload.recording = upload.recording or intake.camera_on(upload.visit, upload.person)
    shown = upload.recording
    if request.method == "POST":
        try:
            form = ChoicesForm(upload, request.POST)
            if request.POST.get("use_saved"):
                upload.choice_values = intake.choices_named(request.POST["use_saved"], upload.lab_id).model_dump(
                    exclude_defaults=True
                )
            else:
                form.apply(upload)
            upload.job = None  # A job that was waiting to import it leaves it to the user.
            upload.problem = upload.problem or "it is open in the preview"
            upload.save(force_update=True)
            if "import" in request.POST and form.is_valid():
                return finish(request, upload, form.cleaned_data["save_as"])
        except InputError as refusal:
            error = sentence(refusal.text if isinstance(refusal, Question) else refusal)
        if upload.recording != shown and "HX-Request" in request.headers:
            return HttpResponse(headers={"HX-Refresh": "true"})
    if upload.recording and not (upload.recording.playback_job and upload.recording.playback_job.error):
        request_playback(upload.recording)
    return render(request, "coding/preview.html", page(request, upload) | {"error": error})


def page(request: Request, upload: CodingUpload) -> dict[str, Any]:
    found, choices, meanings = findings(upload), upload.choices, Scheme.meanings_in(upload.visit.study)
    stored = Coding.objects.visible_to(request.user).in_use().filter(visit=upload.visit, person=upload.person)
    if reference := stored.filter(role__in=REFERENCE_ROLES).order_by("role").first():
        found["lanes"].append(
            {"kind": "human", "label": str(reference), "rows": in_meanings(reference.latest().intervals, meanings)}
        )
    column = choices.where[0].partition("=")[0] if choices.where else request.POST.get("where_column", "")
    return found | {
        "upload": upload,
        "study": upload.visit.study,
        "choices": choices,
        "where": (column, "; ".join(each.partition("=")[2] for each in choices.where)),
        "whose": WhoseForm(initial={name: getattr(upload, name) for name in WhoseForm.base_fields}),
        "recordings": Recording.objects.in_use().filter(visit=upload.visit).select_related("visit__dyad"),
        "meanings": meanings,
        "whole_video": WHOLE_VIDEO,
        "units": {"ms": "Milliseconds", "s": "Seconds", "frames": "Frames"},
        "frame_origins": (0, 1),
        "time_columns": zip(
            ("onset_column", "offset_column"),
            ("Onset column", "Offset column"),
            getattr(found.get("coding"), "times_from", None) or ("", ""),
            (choices.onset_column, choices.offset_column),
            strict=True,
        ),
        "saved": SavedChoices.objects.in_use().filter(lab=upload.lab),
        "others": others_waiting(request, upload).count(),
        "rival": stored.filter(role=upload.role).filter(role__in=REFERENCE_ROLES).first(),
    }


def finish(request: Request, upload: CodingUpload, save_as: str) -> HttpResponse:
    others = list(others_waiting(request, upload)) if "others_too" in request.POST else []
    again = (
        reusable(upload, per_file_too="per_file_too" in request.POST).model_dump(exclude_defaults=True)
        if save_as or others
        else {}
    )
    with transaction.atomic():
        _, notes = intake.bring_in(upload, request.user)
        if save_as:
            saved = SavedChoices.objects.filter(lab=upload.lab).named(save_as) or SavedChoices(lab=upload.lab)
            saved.name, saved.values = save_as, again
            saved.save()
        for other in others:  # What a manifest said of one file alone stands.
            other.choice_values = again | {
                name: value for name, value in other.choice_values.items() if name in (*PER_FILE, "track")
            }
            intake.try_later(other)
    messages.success(request, " ".join([f"{upload} is imported.", *(note for note in notes if note.startswith("It "))]))
    return redirect("archive", upload.visit.study_id) if others else redirect(upload.visit)


@require_POST
@transaction.atomic
def discard(request: Request, coding_upload_id: int) -> HttpResponse:
    upload = to_see(request, CodingUpload.objects, coding_upload_id)
    intake.discard(upload)
    messages.success(request, f"{upload} was not imported.")
    return redirect(upload.visit)


@require_safe
def download_choices(request: Request, choices_id: int) -> HttpResponse:
    saved = to_see(request, SavedChoices.objects, choices_id)
    return download(saved.choices.as_json().encode(), f"{saved}.json", "application/json")
