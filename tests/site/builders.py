from uuid import uuid4

from django.contrib.auth.hashers import make_password
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from processing.angles.table import read_calibration
from processing.gaze.settings import Settings
from processing.progress import ignore
from processing.tracking.states import State
from processing.tracking.track import Track
from studies.analysis.angles.importing import import_table
from studies.analysis.runs import start_run
from studies.analysis.tracks import request_track
from studies.catalog.files import checksum, store
from studies.catalog.models import Dyad, Visit
from studies.catalog.recordings import add_recording
from studies.coding.models import save_coding
from studies.jobs.attempt import work_off
from studies.jobs.models import Job, Queue
from studies.labs.models import Event, Lab, Token, User
from studies.reports.downloads import run_files
from studies.reports.results import Results
from tests.support import PASSWORD, imported

FLIPPED = {"at": "away", "away": "at", "uncodable": "uncodable"}


def member(lab, role="admin", name=None):
    user = User.objects.create(
        email=f"{name or role}@{lab.lower()}.example", name=f"{lab} {name or role}", password=make_password(PASSWORD)
    )
    Lab.objects.named(lab).memberships.create(user=user, role=role)
    return user


def partner(study, lab="South", role="admin"):
    study.labs.add(Lab.objects.named(lab))
    return member(lab, role)


def sign_in(client, user):
    """With a `User` of its own, since that remembers the labs that it first found."""
    client.force_login(User.objects.get(pk=user.pk))
    client.post("/accounts/confirm/", {"password": PASSWORD})


def browser_of(user):
    client = Client()
    sign_in(client, user)
    return client


def script_of(user, *, may_change=True):
    secret = Token(user=user, name="script", may_change=may_change).issue()
    return Client(headers={"Authorization": f"Bearer {secret}"})


def trail(lab, action):
    events = Event.objects.filter(lab__name=lab, action=action).order_by("pk")
    return list(events.values_list("name", "subject", "detail"))


def csv_file(rows, name="d1.csv"):
    return SimpleUploadedFile(name, f"onset_ms,offset_ms,code\n{rows}\n".encode())


def upload_coding(client, visit, rows, **fields):
    """Through the preview, with nothing changed there."""
    fields = {"person": "infant"} | fields
    preview = client.post(f"/visits/{visit.pk}/codings/", {"coding": csv_file(rows)} | fields).url
    return client.post(preview, {"import": ""} | fields, follow=True).text


def scheme_form(**meanings):
    form = {"codes-TOTAL_FORMS": len(meanings), "codes-INITIAL_FORMS": 0, "pass_kappa": 0.7}
    for number, (name, meaning) in enumerate(meanings.items()):
        form |= {f"codes-{number}-code": name, f"codes-{number}-meaning": meaning}
    return form


def edit(*rows, layer="looks"):
    """As the room sends it: these rows take the place of all that lies between the first and the last."""
    return {"id": str(uuid4()), "patches": [{"layer": layer, "from": rows[0][0], "to": rows[-1][1], "rows": rows}]}


def send(client, room, revision, *edits):
    return client.post(f"{room}draft", {"revision": revision, "edits": edits}, content_type="application/json")


def hand_in(client, room, *rows):
    revision = client.get(f"{room}draft").json()["revision"]
    if rows:
        revision = send(client, room, revision, edit(*rows)).json()["revision"]
    return client.post(f"{room}hand-in/", {"revision": revision}, follow=True).text


def assign(client, visit, coder, **fields):
    """Returns the address of their room."""
    client.post(f"/visits/{visit.pk}/assign/", {"coder": coder.memberships.get().pk, "person": "infant"} | fields)
    return visit.assignments.filter(coder=coder).latest("pk").coder_url


def load_set(folder, lab):
    table = folder / "labels.csv"
    calibration = import_table(table, read_calibration(table.read_bytes(), "labels.csv"), ignore)
    calibration.lab = Lab.objects.named(lab)
    calibration.save()
    return calibration


def add_visit(
    study, name, film=None, *, label="1", consent="analysis", coded=True, person="infant", video=None, lab=None
):
    """A visit with a film's video, stored track and true coding, or else with a `video` that is yet to be tracked."""
    dyad = Dyad.objects.add(Lab.objects.named(lab) if lab else study.owner, name)
    dyad.record_consent(consent, None)
    visit = Visit.objects.add(study, dyad, label)
    if source := video or (film and film.video):
        stored = store(source, dyad.prefix, "video", move=False)
        recording = add_recording(visit, person, stored, source.name, checksum(source))
    if film and not video:
        track = request_track(recording, recording.owner)
        with Track(film.track) as made:
            track.frames = len(made)
            track.state_counts = {state.name.lower(): int((made.states == state).sum()) for state in State}
        track.file = store(film.track, dyad.prefix, "track.npz", move=False)
        track.save()
        Job.objects.filter(pk=track.job_id).end(Job.Status.DONE)
    if film and coded:
        code(visit, film, person=person)
    return visit


def code(visit, film, rename=None, *, person="infant", role="primary", shift_ms=0):
    intervals = imported(film.coding.read_bytes()).intervals
    rows = [(start + shift_ms, end + shift_ms, rename[name] if rename else name) for start, end, name in intervals]
    return save_coding(visit, rows, person=person, role=role, coder_name="")


def finish(run):
    work_off(Queue.ANALYSIS, "tests")
    run.refresh_from_db()
    return run


def analyse(study, **settings):
    return finish(start_run(study, Settings(**settings)))


def files_of(run):
    return {name: content() for name, content in run_files(Results(run)).items()}


def left_out(run):
    return {entry.visit.dyad.pseudonym: entry.left_out for entry in run.entries.exclude(left_out="")}
