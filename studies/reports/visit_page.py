"""A visit's review page: the video with its mesh, the codings as timelines, and the forms that add to them."""

from collections import defaultdict
from typing import Any

from django.db.models import Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from processing.codings.agreement import Score
from processing.codings.formats.files import WRITERS
from processing.codings.intervals import in_meanings
from studies.analysis.angles.forms import TraceForm
from studies.analysis.cases import filmed
from studies.analysis.models import AngleTrace, Entry, Track
from studies.catalog.forms import DetailsForm, RecordingForm, SplitForm
from studies.catalog.models import Person, Recording, Study, Visit
from studies.coding.forms import CodingForm
from studies.coding.models import REFERENCE_ROLES, Assignment, Coding, CodingUpload, CodingVersion, Scheme
from studies.coding.models.codings import blind_visits, reference_among
from studies.coding.room.assigning import AssignForm
from studies.jobs.models import Job
from studies.labs.access import Request, may_edit, to_see
from studies.reports.looking.tables import codings_table
from studies.reports.status import Status


@require_safe
def visit_page(request: Request, visit_id: int) -> HttpResponse:
    visit = to_see(request, Visit.objects, visit_id)
    may_watch = Visit.objects.watchable_by(request.user).filter(pk=visit_id).exists()
    tracks = Prefetch("tracks", Track.objects.select_related("job"))
    recordings = Recording.objects.visible_to(request.user).filter(visit=visit).prefetch_related(tracks)
    statuses = [Status.of(recording) for recording in recordings.select_related("playback_job", "visit__dyad")]
    versions = Prefetch("versions", CodingVersion.objects.defer("rows"))
    human = Coding.objects.in_use().human().filter(visit=visit)
    codings = list(human.visible_to(request.user).select_related("lab").prefetch_related(versions))
    entries = visit.entries.visible_to(request.user).filter(run__job__status=Job.Status.DONE, run__binned_at=None)
    entries = entries.exclude(automatic=None).order_by("-run__number")
    results = list(entries.select_related("run", "track"))

    asked = next((entry for entry in results if str(entry.pk) == request.GET.get("entry")), None)
    shown = choose_recording(statuses, request.GET.get("recording"), asked)
    person = asked.person if asked else shown.recording.person if shown else Person.INFANT
    results = [entry for entry in results if entry.person == person]
    entry = asked or next(iter(results), None)
    traces = AngleTrace.objects.visible_to(request.user).select_related("job")
    trace = traces.filter(track=shown.track).first() if shown and shown.track else None
    may_code = Visit.objects.codable_by(request.user).filter(pk=visit_id).exists()
    details, blind = DetailsForm(visit.study, visit=visit), visit.pk in blind_visits(request.user)
    references = defaultdict(list)
    for coding in (coding for coding in codings if coding.role in REFERENCE_ROLES):
        references[coding.person].append(coding)
    review = review_data(visit, shown, [coding for coding in codings if coding.person == person], entry)
    context = {
        "visit": visit,
        "study": Study.objects.visible_to(request.user).filter(pk=visit.study_id).first(),
        "own": visit.dyad.lab_id in request.user.lab_ids(),
        "may_code": may_code,
        "deletable": set(human.deletable_by(request.user).values_list("pk", flat=True)),
        "assignments": Assignment.objects.in_use()
        .open()
        .filter(visit=visit)
        .select_related("coder", "lab")
        .defer("start", "stretches"),
        "assign_form": AssignForm(visit) if may_code else None,
        "blind": blind,
        "details_form": None if blind else details,
        "levels": {} if blind else visit.levels(details.groups.values()),
        "used": {used.pk for theirs in references.values() if (used := reference_among(theirs))},
        "markable": Coding.objects.markable_by(request.user).filter(visit=visit).exists(),
        "adjudicable": [
            each for each in Person.values if sum(c.person == each and c.role != "consensus" for c in codings) > 1
        ],
        "may_watch": may_watch,
        "may_edit": may_edit(request, Visit.objects, visit_id),
        "statuses": [status for status in statuses if not status.recording.binned_at],
        "shown": shown,
        "codings": codings,
        "results": results,
        "entry": entry,
        "score": score_of(entry),
        "review": review | {"trace": reverse("trace_data", args=[trace.pk]) if trace and trace.file else None},
        "measures": codings_table(review["lanes"], review["episodes"], [span for _, span in filmed(Q(visit=visit))]),
        "trace": trace,
        "trace_form": TraceForm(request.user),
        "coding_form": CodingForm(),
        "recording_form": shown
        and RecordingForm(
            instance=shown.recording, initial={"offset_ms": shown.recording.offset_ms}, auto_id="recording_%s"
        ),
        "split_form": SplitForm(),
        "first_camera": shown and shown.recording.first_camera(),
        "waiting": CodingUpload.objects.visible_to(request.user).filter(visit=visit),
        "writers": {
            key: writer for key, writer in WRITERS.items() if key != "frames" or (shown and shown.recording.frame_times)
        },
        "people": Person.choices,
    }
    return render(request, "reports/visit.html", context)


def choose_recording(statuses: list[Status], wanted: str | None, entry: Entry | None) -> Status | None:
    if entry and entry.track:
        wanted = str(entry.track.recording_id)
    chosen = [status for status in statuses if str(status.recording.pk) == wanted]
    return next(iter(chosen or [status for status in statuses if not status.recording.binned_at]), None)


def score_of(entry: Entry | None) -> Score | None:
    return Score.of(entry.tables[0][2]) if entry and entry.tables else None


def review_data(visit: Visit, shown: Status | None, codings: list[Coding], entry: Entry | None) -> dict[str, Any]:
    """What the page's script draws. All times are on the visit's clock."""
    meanings = Scheme.meanings_in(visit.study)
    scored = entry.human if entry else None
    lanes: list[dict[str, Any]] = []
    for coding in codings:
        latest = list(coding.versions.all())[-1]
        if latest != scored:
            lanes.append({"kind": "human", "label": str(coding), "rows": in_meanings(latest.intervals, meanings)})
    if entry and scored:
        current = not scored.coding.binned_at and not scored.coding.versions.filter(number__gt=scored.number).exists()
        label = str(scored.coding) if current else f"{scored.coding}, as in {entry.run}"
        lanes.append({"kind": "scored", "label": label, "rows": in_meanings(scored.intervals, entry.run.meanings)})
    if entry and entry.automatic:
        lanes.append({"kind": "automatic", "label": str(entry.automatic.coding), "rows": entry.automatic.rows})
    if entry and entry.track and shown and shown.recording.pk == entry.track.recording_id:
        moved_ms = shown.recording.offset_ms - entry.offset_ms  # What the run made stays on the frames that it saw.
        for lane in (lane for lane in lanes if lane["kind"] != "human"):
            lane["rows"] = [(onset + moved_ms, offset + moved_ms, code) for onset, offset, code in lane["rows"]]
    track = shown.track if shown else None
    return {
        "lanes": lanes,
        "episodes": list(visit.episodes.values_list("onset_ms", "offset_ms", "name")),
        "track": reverse("track_frames", args=[track.pk]) if track and track.file else None,
    }
