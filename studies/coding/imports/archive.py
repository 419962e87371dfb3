"""A whole folder from a browser. The page proposes a table, then sends each video and coding on its own."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from processing.codings.archive import Proposal, from_manifest, from_names, kind_of, listed_file
from processing.codings.manifest import MANIFESTS, checked_episodes, parse_manifest
from processing.codings.settling import NO_LENGTH
from processing.codings.tidying import NO_RATE
from processing.errors import InputError
from processing.names import folded
from processing.paths import plain_path
from processing.sheets import MAX_TABLE_BYTES
from processing.wording import sentence
from studies.catalog.forms import ConsentForm, VisitForm
from studies.catalog.models import Dyad, Person, Recording, Study, Visit
from studies.catalog.recordings import HALVES, MAX_VIDEO_BYTES, TOO_LARGE, show_too, split_screen
from studies.coding.imports import intake
from studies.coding.imports.details import describe_video, describe_visit, levels_by_key
from studies.coding.imports.rows import File, Row, listed
from studies.coding.models import REFERENCE_ROLES, CodingUpload, SavedChoices
from studies.jobs.models import Job
from studies.labs.access import Request, to_edit
from studies.labs.models import Lab
from studies.labs.roles import EDITORS
from studies.web import answering_in_json, page_of, problems, read_json


@require_safe
def archive_page(request: Request, study_id: int) -> HttpResponse:
    study = to_edit(request, Study.objects, study_id)
    labs = Lab.objects.of(request.user, EDITORS).filter(studies=study)
    waiting = (
        CodingUpload.objects.visible_to(request.user).filter(visit__study=study).select_related("visit__dyad", "job")
    )
    context = {
        "study": study,
        "labs": labs,
        "consent": ConsentForm()["consent"],
        "saved": SavedChoices.objects.in_use().filter(lab__in=labs),
        "page": page_of(request, waiting),
        "busy": waiting.filter(job__status__in=Job.ACTIVE).exists(),
        "manifests": MANIFESTS,
    }
    return render(request, "coding/archive.html", context)


def study_and_lab(request: Request, study_id: int) -> tuple[Study, Lab]:
    study = to_edit(request, Study.objects, study_id)
    labs = Lab.objects.of(request.user, EDITORS).filter(studies=study)
    return study, next((lab for lab in labs if str(lab.pk) == request.POST.get("lab")), labs[0])


@require_POST
@answering_in_json
def propose(request: Request, study_id: int) -> HttpResponse:
    study, lab = study_and_lab(request, study_id)
    files = {file.path: file for file in listed(File, request.POST.get("files", ""))}
    manifest = request.POST.get("manifest_path", "")
    if "manifest" in request.FILES:
        known = listed_file(list(files), str(PurePosixPath(manifest).parent))
        fields = study.grouping_fields.values_list("name", flat=True)
        data = intake.content_of(request.FILES["manifest"])  # type: ignore[arg-type]
        proposals = from_manifest(
            parse_manifest(data, manifest, lambda name: known.get(plain_path(name).casefold()), fields)
        )
        leave_out_other_labs(proposals, lab)
    else:
        proposals = from_names(list(files))
    mark_repeats(proposals, files, study, lab)
    consents = dict(Dyad.objects.present().filter(lab=lab).values_list("folded", "consent"))
    for each in proposals:
        each.consent = each.consent or consents.get(folded(each.dyad), "")
    others = sorted(set(files) - {each.path for each in proposals} - {manifest})
    return JsonResponse(
        {
            "rows": list(map(asdict, proposals)),
            "others": [path for path in others if "/." not in f"/{path}" or kind_of(path)],
        }
    )


def leave_out_other_labs(proposals: list[Proposal], lab: Lab) -> None:
    named = {folded(each.details["lab"]) for each in proposals}
    for each in proposals:
        name = each.details.pop("lab")
        if folded(name) != folded(lab.name) and (len(named) > 1 or Lab.objects.find(name)):
            each.include, each.note = False, f"The manifest gives it to {name}."


def mark_repeats(proposals: list[Proposal], files: dict[str, File], study: Study, lab: Lab) -> None:
    """A repeat is left out at first. The user can still take it, as for one video that belongs in two places."""
    recordings = Recording.objects.in_use().filter(
        visit__in=Visit.objects.present().in_use().filter(study=study, dyad__lab=lab)
    )
    stored = defaultdict(list)
    for recording in recordings.exclude(fingerprint="").select_related("visit__dyad"):
        stored[recording.fingerprint].append(recording.visit)
    first: dict[str, str] = {}
    for each in proposals:
        if (file := files.get(each.path)) is None or not each.include:
            continue
        visits = stored.get(file.fingerprint, [])
        if not file.size or file.size > (MAX_VIDEO_BYTES if each.kind == "video" else MAX_TABLE_BYTES):
            each.include, each.note = (
                False,
                sentence(TOO_LARGE if each.kind == "video" else "it is too large for a coding")
                if file.size
                else "It is empty.",
            )
        elif first.setdefault(file.fingerprint, each.path) != each.path:
            each.include, each.note = False, f"The same as {first[file.fingerprint]}."
        elif any(
            (visit.dyad.folded, folded(visit.label)) == (folded(each.dyad), folded(each.visit)) for visit in visits
        ):
            each.note = "Uploaded already, so it is not sent again."
        elif visits:
            each.include, each.note = False, f"Uploaded already, as {visits[0]}."


@require_POST
@answering_in_json
def lay_out(request: Request, study_id: int) -> HttpResponse:
    """Make all the visits, or none. The answer has each row's addresses, or the faults by row."""
    study, lab = study_and_lab(request, study_id)
    rows, may_define = listed(Row, request.POST.get("rows", "")), study.owner_id in request.user.lab_ids(EDITORS)
    faults, visits, taken = {}, {}, dict[tuple[Any, ...], str]()
    with transaction.atomic():
        for number, row in enumerate(rows):
            try:
                row.check()
                if (key := (*row.visit_key, row.consent)) not in visits:
                    form = VisitForm(
                        study,
                        request.user,
                        {"lab": lab.pk, "pseudonym": row.dyad, "label": row.visit, "consent": row.consent},
                    )
                    if errors := problems(form):
                        raise InputError(" ".join(errors))
                    visits[key] = form.save()
                details = row.details
                if row.kind == "video" and (details.age_days is not None or details.episodes or details.groups):
                    levels = levels_by_key(study, details.groups, may_define=may_define)
                    describe_visit(visits[key], details.age_days, checked_episodes(details.episodes or []), levels)
                place = (*row.visit_key, row.person, row.role, "" if row.role in REFERENCE_ROLES else row.name)
                if row.kind == "coding" and place in taken:
                    raise InputError(f"{taken[place]} is this {row.role} coding already. Change a role or a coder")
                taken[place] = row.path
                intake.choices_named(details.saved, lab.pk)
            except InputError as error:
                faults[number] = sentence(error)
        if faults:
            transaction.set_rollback(True)
            return JsonResponse(
                {"errors": [f"{len(faults)} of the rows cannot be taken as they are."], "faults": faults}, status=400
            )

    def addresses(row: Row) -> dict[str, str]:
        pk = visits[*row.visit_key, row.consent].pk
        return {"settle": reverse(f"archive_{row.kind}", args=[pk]), "uploads": reverse("create_upload", args=[pk])}

    return JsonResponse({"rows": list(map(addresses, rows))})


@require_POST
@answering_in_json
@transaction.atomic
def settle_video(request: Request, visit_id: int) -> HttpResponse:
    """Give a video its settings if the visit has it. If not, the page uploads it and asks again."""
    visit, row = to_edit(request, Visit.objects, visit_id), read_json(Row, request.POST.get("row", ""))
    row.check()
    same = Recording.objects.filter(visit=visit, fingerprint=row.fingerprint).exclude(fingerprint="")
    person = Person.INFANT if row.person in HALVES else row.person
    if (known := same.filter(person=person).first() or same.first()) is None:
        return JsonResponse({"recordings": []})
    recording, details = show_too(known, person), row.details
    recording.restore(request.user)
    describe_video(
        recording,
        region=details.region,
        neutral_ms=details.neutral_ms,
        camera=row.name[:40],
        offset_ms=details.offset_ms,
    )
    made = split_screen(recording, row.person, request.user) if row.person in HALVES else [recording]
    return JsonResponse(
        {
            "recordings": [
                {"id": each.pk, "person": each.person, "track": reverse("track_recording", args=[each.pk])}
                for each in made
            ]
        }
    )


@require_POST
@answering_in_json
def take_coding(request: Request, visit_id: int) -> HttpResponse:
    visit, row = to_edit(request, Visit.objects, visit_id), read_json(Row, request.POST.get("row", ""))
    row.check()
    if "coding" not in request.FILES or row.kind != "coding":
        raise InputError("no coding file came")
    recording = (
        get_object_or_404(visit.recordings, pk=row.recording) if row.recording else intake.camera_on(visit, row.person)
    )
    about = {
        "person": row.person,
        "role": row.role,
        "coder_name": row.name,
        "recording": recording,
        "visit_clock": False,
    }
    upload = intake.describe(visit, request.user, PurePosixPath(row.path).name, **about)
    choices = intake.choices_named(row.details.saved, upload.lab_id).but(
        **row.details.reading.model_dump(exclude_defaults=True)
    )
    upload.choice_values = choices.model_dump(exclude_defaults=True)
    with transaction.atomic():
        intake.keep(upload, intake.content_of(request.FILES["coding"]))  # type: ignore[arg-type]
    busy = recording is not None and recording.playback_job is not None and recording.playback_job.active
    unplaced = busy and recording is not None and not recording.offset_chosen and recording.first_camera()
    if not unplaced and (notes := intake.try_unasked(upload)) is not None:
        return JsonResponse({"state": "Imported", "notes": notes})
    if unplaced or (busy and upload.problem in (NO_RATE, NO_LENGTH)):
        intake.try_later(upload)
        return JsonResponse({"state": "Waits for its video", "notes": []})
    return JsonResponse(
        {"state": "Needs a look", "notes": [sentence(upload.problem)], "page": upload.get_absolute_url()}
    )
