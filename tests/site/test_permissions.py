"""Every address, tried by everyone, at every level of consent.

The family belongs to the lab North. South is a partner, and coordinates the study. East has nothing to do with it.
"""

import io
import json
import zipfile
from base64 import b64encode
from dataclasses import dataclass, field
from itertools import product

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from processing.angles.settings import AngleSettings
from studies.analysis.angles.runs import request_trace, start_angle_run
from studies.analysis.models import AngleEntry, CalibrationSet, Model, Track
from studies.catalog.models import LabInvitation, Study, Upload
from studies.jobs.attempt import work_off
from studies.labs.models import Invitation, Lab, Token
from studies.reports.documents.keeping import request_report
from tests.site.builders import add_visit, analyse, browser_of, csv_file, edit, finish, load_set, member, script_of

LEVELS = ("pending", "analysis", "shared", "withdrawn")
ROLES = {"a": "admin", "r": "researcher", "v": "viewer", "c": "coder"}
# A capital is a member of North, a small letter one of South, and x is the admin of East. Both coders have the visit.
PEOPLE = {key.upper(): ("North", role) for key, role in ROLES.items()}
PEOPLE |= {key: ("South", role) for key, role in ROLES.items()} | {"x": ("East", "admin")}


def rule(*levels):
    """For each level: who gets through, and after a slash who gets 403. Everyone else gets 404."""
    return dict(zip(LEVELS, levels * (len(LEVELS) // len(levels)), strict=True))


# fmt: off
#                     pending     analysis     shared       withdrawn
NUMBERS =        rule("ARV",      "ARVarv",    "ARVarv",    "")
PICTURES =       rule("ARV",      "ARV",       "ARVarv",    "")
LIST_PICTURES =  rule("ARV",      "ARV/arv",   "ARVarv",    "")
OWN_READERS =    rule("ARV",      "ARV/arv",   "ARV/arv",   "")
OWN_EDITORS =    rule("AR/V",     "AR/Varv",   "AR/Varv",   "")
CHANGE_VIDEO =   rule("AR/V",     "AR/V",      "AR/Varv",   "")
PURGE_VIDEO =    rule("A/RV",     "A/RV",      "A/RV",      "")
CODE =           rule("AR/V",     "AR/Varv",   "ARar/Vv",   "")
OWN_PREVIEW =    rule("AR",       "AR",        "AR",        "")
OWN_UPLOAD =     rule("R",        "R",         "R",         "")
OWN_ASSIGNEE =   rule("C",        "C",         "C",         "")
OTHER_ASSIGNEE = rule("",         "",          "c",         "")
WHOLE_REPORT =   rule("",         "ARVarv",    "ARVarv",    "")
UNDO =           rule("",         "",          "",          "AR")
# fmt: on
ANYONE, NOBODY = rule("ARVCarvcx"), rule("")
ANY_EDITOR = rule("ARarx/VCvc")
STUDY_READERS, STUDY_EDITORS = rule("ARVarv"), rule("ARar/Vv")
DESIGNERS, LEADERS = rule("ar/ARVv"), rule("a/ARVrv")
SET_EDITORS = rule("AR/Varv")
LAB_READERS, LAB_EDITORS, LAB_ADMINS = rule("ARV/C"), rule("AR/VC"), rule("A/RVC")


@dataclass
class Row:
    method: str
    name: str
    rule: dict
    values: dict = field(default_factory=dict)  # for the address, where not the usual: a key of `world`, or a text
    send: dict = field(default_factory=dict)


def rows(method, names, rule, send=None, **values):
    return [Row(method, name, rule, values, send or {}) for name in names.split()]


def as_json(**data):
    return {"data": data, "content_type": "application/json"}


NEW_UPLOAD = {"Upload-Length": "9", "Upload-Metadata": f"filename dg==,person {b64encode(b'infant').decode()}"}
PIECE = {"data": b"0", "content_type": "application/offset+octet-stream", "headers": {"Upload-Offset": "0"}}
NEW_SET = {"data": {"name": "n", "consent": "pending", "listing": '[["a", 9]]'}}
ARCHIVE_ROW = {
    "path": "n.mp4",
    "fingerprint": "n",
    "kind": "video",
    "dyad": "n",
    "visit": "1",
    "person": "infant",
    "consent": "pending",
}
CODING_ROW = json.dumps(ARCHIVE_ROW | {"kind": "coding", "role": "reliability"})
WITH_FILE = {"api:add_coding": ("file", {"role": "reliability"}), "archive_coding": ("coding", {"row": CODING_ROW})}
ROOM = "assignment draft draft_history play_assigned frames_assigned"
TABLE = [
    *rows("get", "studies labs tokens assignments calibration_sets api_docs api_description", ANYONE),
    *rows("get", "api:me api:list_studies api:list_dyads api:openapi-json", ANYONE),
    *rows("get", "manual manual_page manual_example", ANYONE),
    *rows("get", "operations", rule("x")),
    *rows("post", "retry_job", rule("x")),
    *rows("get", "api:api-root", NOBODY),
    *rows("post", "new_study demo", ANY_EDITOR),
    *rows("post", "add_set", ANY_EDITOR, NEW_SET),
    *rows("post", "api:create_study", ANY_EDITOR, as_json(name="n")),
    *rows("post", "revoke_token", rule("R")),
    # A lab
    *rows("get", "lab", rule("ARVC")),
    *rows("get", "dyads", LAB_READERS),
    *rows("get", "bin withdrawn", LAB_EDITORS),
    *rows("get", "download_choices", rule("AR")),
    *rows("post", "delete restore", rule("AR"), kind="choices", pk="choices_id"),
    *rows("get", "trail trail_table", LAB_ADMINS),
    *rows("post", "invite_person require_two_factor", LAB_ADMINS),
    *rows("post", "cancel_invitation", rule("A")),
    *rows("post", "change_role", rule("A/RV")),  # the viewer's
    *rows("post", "remove_member", rule("AV/R")),
    # A study and its runs
    *rows("get", "study study_labs study_groups run run_chart run_file", STUDY_READERS),
    *rows("get", "api:get_study api:list_visits api:list_runs api:get_run", STUDY_READERS),
    *rows("get", "api:get_results api:list_reports api:get_report", STUDY_READERS),
    *rows("post", "add_visit", STUDY_EDITORS, {"data": {"pseudonym": "n", "label": "1", "consent": "pending"}}),
    *rows("post", "api:add_visit", STUDY_EDITORS, as_json(dyad="n")),
    *rows("get", "board reliability reliability_table drift_chart api:get_reliability", STUDY_READERS),
    *rows("get", "models versus versus_chart api:get_measures api:list_kept_reports", STUDY_READERS),
    *rows("get", "study_measures study_timelines study_measures_table study_reports", STUDY_READERS),
    *rows("get", "run_measures run_timelines run_measures_table run_reports", STUDY_READERS),
    *rows("get", "study_measures_chart run_measures_chart", STUDY_READERS, chart="bland-altman"),
    *rows("get", "run_reports", STUDY_READERS, run_id="angle_run_id"),
    *rows("post", "study_make_report run_make_report", STUDY_EDITORS),
    *rows("post", "run_make_report", SET_EDITORS, run_id="angle_run_id"),
    *rows("post", "api:make_report", STUDY_EDITORS, as_json()),
    *rows("post", "set_rules", DESIGNERS),
    *rows("get", "report_file api:get_kept_report api:get_report_file", WHOLE_REPORT),
    *rows("get", "report_file", WHOLE_REPORT, report_id="angle_report_id", document="report.pdf"),
    *rows("post", "import_model api:import_model", DESIGNERS),
    *rows("post", "choose_model try_model api:choose_model api:try_model", DESIGNERS),
    *rows("get", "export_model api:export_model", DESIGNERS),
    *rows("get", "api:list_models api:list_current_models", STUDY_READERS),
    *rows("get", "confidence", NUMBERS),
    *rows("post", "assign_study qualify", STUDY_EDITORS),
    *rows("get", "archive", STUDY_EDITORS),
    *rows("post", "archive_propose", STUDY_EDITORS, {"data": {"files": json.dumps([ARCHIVE_ROW | {"size": 9}])}}),
    *rows("post", "archive_visits", STUDY_EDITORS, {"data": {"rows": json.dumps([ARCHIVE_ROW])}}),
    *rows("post", "start_run repeat_run cancel_run", STUDY_EDITORS),
    *rows("post", "api:start_run api:repeat_run api:cancel_run", STUDY_EDITORS, as_json(seed=1)),
    *rows("post", "edit_scheme add_grouping edit_grouping", DESIGNERS),
    *rows("post", "delete restore", DESIGNERS, kind="field", pk="field_id"),
    *rows("post", "delete restore", DESIGNERS, kind="run", pk="run_id"),
    *rows("post", "delete restore", LEADERS, kind="study", pk="study_id"),
    *rows("post", "invite_lab", LEADERS),
    *rows("post", "cancel_lab_invitation", rule("a")),
    *rows("post", "remove_lab", rule("Aa/RVrv")),
    # A dyad and its visit
    *rows("get", "visit download_coding api:get_visit api:list_codings api:get_intervals", NUMBERS),
    *rows("get", "participant api:consent_history", OWN_READERS),
    *rows("post", "change_consent withdraw edit_details", OWN_EDITORS),
    *rows("post", "api:record_consent", OWN_EDITORS, as_json(consent="shared")),
    *rows("patch", "api:change_visit", OWN_EDITORS, as_json(age_days=9)),
    *rows("post", "undo_withdrawal api:undo_withdrawal", UNDO),
    *rows("post", "delete restore", OWN_EDITORS, kind="visit", pk="visit_id"),
    *rows("post", "delete restore", OWN_EDITORS, kind="coding", pk="coding_id"),
    *rows("post", "add_coding assign api:add_coding", CODE),
    *rows("post", "delete restore", CODE, kind="assignment", pk="assignment_id"),
    *rows("get", ROOM, OWN_ASSIGNEE),
    *rows("get", ROOM, OTHER_ASSIGNEE, assignment_id="other_assignment_id"),
    *rows("post", "draft", OWN_ASSIGNEE, as_json(revision=0, edits=[edit([0, 9, "at"])])),
    *rows("post", "hand_in", OWN_ASSIGNEE),
    *rows("post", "remark", NOBODY),  # while they code blind
    *rows("get", "play_assigned frames_assigned", NOBODY, recording_id="other_recording_id"),
    *rows("post", "begin review", CODE),
    *rows("get", "versions", NUMBERS),
    *rows("post", "revise restore_version", OWN_EDITORS),
    *rows("post", "mark_reference", rule("/ARV", "/ARVarv", "ar/ARVv", "")),
    *rows("get", "export_coding", NUMBERS, form="boris"),
    *rows("get", "preview", OWN_PREVIEW),
    *rows("post", "preview discard_upload", OWN_PREVIEW),
    *rows("post", "archive_video", OWN_EDITORS, {"data": {"row": json.dumps(ARCHIVE_ROW)}}),
    *rows("post", "archive_coding", OWN_EDITORS),
    # Its video
    *rows("get", "frames", PICTURES),
    *rows("get", "line_up", CHANGE_VIDEO, recording_id="second_recording_id"),
    *rows("post", "split_recording", CHANGE_VIDEO),
    *rows("get", "play track_frames track_chunk trace_data trace_table api:get_playback", PICTURES),
    *rows("get", "api:list_recordings", LIST_PICTURES),
    *rows("get", "original api:get_original", CHANGE_VIDEO),
    *rows("post", "track_recording edit_recording point_out_face choose_neutral estimate_angles", CHANGE_VIDEO),
    *rows("post", "delete restore", CHANGE_VIDEO, kind="video", pk="recording_id"),
    *rows("post", "purge_video", PURGE_VIDEO, recording_id="binned_recording_id"),
    *rows("post", "create_upload api:begin_upload", OWN_EDITORS, {"headers": NEW_UPLOAD}),
    *rows("head", "upload api:upload_progress", OWN_UPLOAD),
    *rows("patch", "upload api:send_piece", OWN_UPLOAD, PIECE),
    # A calibration set of North's that is offered to the study, and a person in it
    *rows("get", "calibration_set", STUDY_READERS),
    *rows("get", "run run_file", STUDY_READERS, run_id="angle_run_id"),
    *rows("get", "run_chart", STUDY_READERS, run_id="angle_run_id", topic="gaze_yaw"),
    *rows("post", "change_set_consent offer_set start_angle_run", SET_EDITORS),
    *rows("post", "repeat_run cancel_run", SET_EDITORS, run_id="angle_run_id"),
    *rows("post", "delete restore", SET_EDITORS, kind="set", pk="calibration_id"),
    *rows("post", "create_set_upload", rule("AR/V"), {"headers": NEW_UPLOAD}, calibration_id="waiting_set_id"),
    *rows("head", "set_upload", rule("R")),
    *rows("get", "participant", OWN_READERS, kind="person", pk="person_id"),
    *rows("post", "change_consent withdraw", OWN_EDITORS, kind="person", pk="person_id"),
    *rows("post", "undo_withdrawal", UNDO, kind="person", pk="person_id"),
]
OPEN = {
    *("healthz", "first_account", "join_lab", "join_study", "account_login", "account_logout", "account_inactive"),
    *("account_reauthenticate", "account_change_password", "account_reset_password", "account_reset_password_done"),
    *("account_reset_password_from_key", "account_reset_password_from_key_done", "mfa_index", "mfa_authenticate"),
    *("mfa_reauthenticate", "mfa_activate_totp", "mfa_deactivate_totp", "mfa_view_recovery_codes"),
    *("mfa_generate_recovery_codes", "mfa_download_recovery_codes"),
}
# Whatever the address, an answer holds these texts only for these people.
SECRETS = {
    "the-family": rule("ARVC", "ARVCarv", "ARVCarvc", ""),
    "high-risk-level": NUMBERS,
    "child-s-name": rule("ARV", "ARV", "ARV", ""),  # of the video's file
    "PORTRAIT": rule("ARV", "ARV", "ARV", ""),
    "calibrated-one": NUMBERS,
    "THEIR-FACE": PICTURES,
    "s0-1.jpg": rule("ARV", "ARV", "ARV", ""),
}
KEEP_NAMES = {"trail", "trail_table", "withdrawn"}
LIST_LEVELS = {"study", "study_groups", "api:get_study"}  # as choices, and not as any one visit's


def addresses(resolver=None, namespace="", route=""):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else namespace
            yield from addresses(entry, inner, route + str(entry.pattern))
        else:
            yield f"{namespace}{entry.name}", (route + str(entry.pattern), list(entry.pattern.regex.groupindex))


ADDRESSES = dict(addresses())


@pytest.fixture
def world(films, calibration_folder):
    people = {key: member(*place) for key, place in PEOPLE.items()}
    north, south = Lab.objects.named("North"), Lab.objects.named("South")
    study = Study.found("Still face", south)
    study.labs.add(north)
    group = study.grouping_fields.create(name="Risk", levels=["high-risk-level"])
    visit = add_visit(study, "the-family", films[0], lab="North")
    visit.groups = {group.key: "high-risk-level"}
    visit.save()
    recording = visit.recordings.get()
    work_off("playback", "tests")
    other = add_visit(study, "d1", films[1], lab="North").recordings.get()
    other.playback = visit.recordings.get().playback
    other.save()
    run = analyse(study, method="paper")
    model = analyse(study).models.get()
    Model.objects.update(run=None, chosen_at=None)  # As if it were imported, so that no consent bears on it.
    model.dyads.clear()
    binned = add_visit(study, "the-family", video=films[3].video, lab="North").recordings.last()
    binned.put_in_bin(people["A"])
    second = add_visit(study, "the-family", video=films[2].video, person="parent", lab="North").recordings.last()
    browser_of(people["A"]).post(f"/visits/{visit.pk}/codings/", {"coding": csv_file("0,9,at"), "person": "infant"})
    visit.recordings.update(file_name="child-s-name.mp4")
    Track.objects.filter(recording=recording).update(portrait="PORTRAIT")

    calibration = load_set(calibration_folder, "North")
    CalibrationSet.objects.update(study=study)
    angle_run = finish(start_angle_run(calibration, AngleSettings()))
    entry = angle_run.angle_entries.first()
    report, angle_report = request_report(study, None, "best", None), request_report(None, angle_run, "best", None)
    trace = request_trace(recording.tracks.get(), angle_run, entry)
    work_off("analysis", "tests")
    AngleEntry.objects.filter(pk=entry.pk).update(modes="THEIR-FACE", worst={str(n): "THEIR-FACE" for n in range(12)})
    for row in (entry.subject, entry.subject.person):
        type(row).objects.filter(pk=row.pk).update(name="calibrated-one")
    waiting = CalibrationSet.objects.create(lab=north, name="waiting", listing=[["a", 9]])

    people["x"].is_first = True  # Operating the site opens no lab's data.
    people["x"].save()

    def issued(key):
        key.issue()
        return key.pk

    def assigned(who, lab):
        return visit.assignments.create(person="infant", role="reliability", coder=people[who], lab=lab).pk

    coding = visit.codings.human().get()
    values = {
        "lab_id": north.pk,
        "partner_id": north.pk,
        "membership_id": people["V"].memberships.get().pk,
        "invitation_id": issued(Invitation(lab=north, email="n@example.org", role="coder", invited_by=people["A"])),
        "lab_invitation_id": issued(
            LabInvitation(lab=south, study=study, email="n@example.org", invited_by=people["a"])
        ),
        "token_id": issued(Token(user=people["R"], name="spare")),
        "study_id": study.pk,
        "field_id": group.pk,
        "dyad_id": visit.dyad_id,
        "pk": visit.dyad_id,
        "visit_id": visit.pk,
        "run_id": run.pk,
        "model_id": model.pk,
        "entry_id": run.entries.get(visit=visit).pk,
        "recording_id": recording.pk,
        "other_recording_id": other.pk,
        "binned_recording_id": binned.pk,
        "second_recording_id": second.pk,
        "coding_upload_id": visit.coding_uploads.get().pk,
        "choices_id": north.saved_choices.create(name="ours", values={}).pk,
        "track_id": recording.tracks.get().pk,
        "coding_id": coding.pk,
        "version_id": coding.versions.get().pk,
        "assignment_id": assigned("C", north),
        "other_assignment_id": assigned("c", south),
        "upload_id": visit.uploads.create(user=people["R"], person="infant", file_name="v", size=9).pk,
        "calibration_id": calibration.pk,
        "person_id": entry.subject.person_id,
        "angle_run_id": angle_run.pk,
        "trace_id": trace.pk,
        "report_id": report.pk,
        "angle_report_id": angle_report.pk,
        "document": "archive.zip",
        "table": "measures.csv",
        "page": "filming",
        "example": "study.R",
        "job_id": run.job_id,
        "waiting_set_id": waiting.pk,
        "set_upload_id": waiting.uploads.create(user=people["R"], size=9).pk,
    }
    values |= {"chunk": 0, "topic": "infant", "chart": "subjects", "name": "all.zip", "kind": "dyad", "form": "csv"}
    return people, values, [visit.dyad, entry.subject.person]


def attempt(client, row, values):
    """The answer and its text. Whatever the request changed is undone."""
    given = values | {key: values.get(value, value) for key, value in row.values.items()}
    url = reverse(row.name, kwargs={key: given[key] for key in ADDRESSES[row.name][1]})
    field, more = WITH_FILE.get(row.name, (None, None))
    send = {"data": {field: csv_file("0,9,at")} | more} if field else row.send
    if row.name == "api:import_model":
        send = {"data": {"file": Model.objects.get(pk=values["model_id"]).file.open()}}
    with transaction.atomic():
        answer = getattr(client, row.method)(url, **send)
        content = answer.getvalue()
        transaction.set_rollback(True)
    if row.method == "patch":
        Upload.objects.get().part.unlink(missing_ok=True)
    client.cookies.pop("messages", None)
    if answer.get("Content-Type") == "application/zip":
        archive = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return answer, content.decode(errors="ignore")


def test_every_address_has_a_row():
    assert set(ADDRESSES) == OPEN | {row.name for row in TABLE}
    assert len(ADDRESSES) == len(list(addresses()))
    assert [name for name in OPEN if not ADDRESSES[name][0].startswith("accounts/")] == ["healthz"]


@pytest.mark.parametrize("level", LEVELS)
def test_each_person_gets_what_their_role_and_the_consent_allow(world, level):
    people, values, participants = world
    clients = {key: (browser_of(user), script_of(user)) for key, user in people.items()}
    wrong, shown = [], set()
    for participant in participants:
        participant.record_consent(level, None)
    for row, who in product(TABLE, PEOPLE):
        answer, text = attempt(clients[who][row.name.startswith("api:")], row, values)
        through, _, forbidden = row.rule[level].partition("/")
        expected = "through" if who in through else 403 if who in forbidden else 404
        signed_out = answer.get("Location", "").startswith("/accounts/")
        got = "through" if answer.status_code < 400 and not signed_out else answer.status_code
        if got != expected:
            wrong.append(f"{level}: {PEOPLE[who]} {row.method} {row.name} {row.values}: {got}, not {expected}")
        for secret, readers in SECRETS.items():
            excused = row.name in {"the-family": KEEP_NAMES, "calibrated-one": KEEP_NAMES}.get(secret, ())
            excused |= secret == "high-risk-level" and row.name in LIST_LEVELS
            excused |= level == "withdrawn" and row.name.endswith("undo_withdrawal")
            if secret in text and not excused:
                shown.add(secret)
                if who not in readers[level]:
                    wrong.append(f"{level}: {PEOPLE[who]} finds {secret} in {row.name} {row.values}")
        assert answer["Cache-Control"] == "private, no-store"
        assert "default-src 'self'" in answer["Content-Security-Policy"]

    for row in TABLE:  # A stranger, and a session where a token is needed.
        answer, text = attempt(clients["A"][0] if row.name.startswith("api:") else Client(), row, values)
        if answer.status_code != 401 and not answer.get("Location", "").startswith("/accounts/login/"):
            wrong.append(f"{level}: a stranger {row.method} {row.name}: {answer.status_code}")

    assert wrong == []
    assert shown == {secret for secret, readers in SECRETS.items() if readers[level]}


def test_a_token_opens_no_page(user):
    assert script_of(user).get("/").status_code == 302
    assert Client().get("/healthz").status_code == 200
