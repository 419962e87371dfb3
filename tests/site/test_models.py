"""A study's models: adapting, trials, coding new uploads, and going to another site."""

from django.core.files.uploadedfile import SimpleUploadedFile

from processing.codings.intervals import without
from studies.analysis.applying import code_new_uploads
from studies.analysis.models import Entry, Model, Run
from studies.analysis.tasks import planning
from studies.catalog.models import Study
from studies.coding.models import save_coding
from studies.jobs.attempt import work_off
from studies.reports.results import Results
from tests.site.builders import FLIPPED, add_visit, analyse, code, files_of, partner, script_of, trail
from tests.support import rows_of


def automatic(run, name):
    return run.entries.get(visit__dyad__pseudonym=name).automatic.rows


def test_only_the_first_seconds_adapt_the_model_and_they_are_not_scored(coded_study, films):
    visit = coded_study.visits.get(dyad__pseudonym="d0")
    truth, first = visit.codings.get().latest().intervals, analyse(coded_study, adapt_s=4)
    start, rest = without(truth, [(4000, 99_000)]), without(truth, [(0, 4000)])

    def after(rows):
        save_coding(visit, rows, person="infant", role="primary", coder_name="")
        return analyse(coded_study, adapt_s=4)

    def flipped(rows):
        return [(onset, offset, FLIPPED[name]) for onset, offset, name in rows]

    assert sum(map(sum, first.entries.get(visit=visit).tables[0][2])) == 250
    assert automatic(after(start + flipped(rest)), "d0") == automatic(first, "d0")
    assert automatic(after(flipped(start) + rest), "d0") != automatic(first, "d0")
    little = after(start)
    assert automatic(little, "d0") == automatic(first, "d0")
    assert [row["dyad"] for row in rows_of(files_of(little)["subjects.csv"])] == ["d1", "d2"]


def test_a_lab_that_is_left_out_teaches_nothing_and_grouped_folds_say_so(client, study, films, monkeypatch):
    partner(study)
    visits = [add_visit(study, f"d{n}", films[n], lab=("North", "South")[n // 2]) for n in range(4)]
    first = analyse(study)
    code(visits[1], films[1], FLIPPED)
    monkeypatch.setattr(planning, "MOST_ALONE", 3)
    monkeypatch.setattr(planning, "GROUPS", 2)
    second = analyse(study)

    before, after = (
        {kind: table for kind, _, table in run.entries.get(visit=visits[0]).trials} for run in (first, second)
    )
    assert before["lab"] == after["lab"]
    assert [(row["trial"], row["dyads"], row["subjects"]) for row in rows_of(files_of(first)["trials.csv"])] == [
        ("dyads", "2", "4"),
        ("lab", "", "4"),
    ]
    assert [[each.stride for each in Results(run).groups[0].growth] for run in (first, second)] == [[2, 3], [2]]
    assert ["in 2 groups" in client.get(run.get_absolute_url()).text for run in (first, second)] == [False, True]


def test_a_new_upload_is_coded_by_itself_once_consent_allows_it(client, coded_study, films):
    learnt = analyse(coded_study)
    analyse(coded_study, method="paper")
    add_visit(coded_study, "new", video=films[3].video)
    waiting = add_visit(coded_study, "waiting", films[3], coded=False, consent="pending")
    client.post(f"/recordings/{coded_study.visits.get(dyad__pseudonym='new').recordings.get().pk}/track/")
    work_off("analysis", "tests")

    gathered = Run.objects.get(learns=False)
    entry = gathered.entries.get()
    assert (gathered.applies.run, entry.automatic.rows[-1][1]) == (learnt, 14_000)
    frames = rows_of(client.get(f"/entries/{entry.pk}/confidence.csv").getvalue())
    assert len(frames) == 350
    assert 0.7 < sum(float(row["confidence"]) for row in frames) / 350 < 1
    assert "new, visit 1" in client.get(gathered.get_absolute_url()).text

    waiting.dyad.record_consent("analysis", None)
    for _ in range(2):
        code_new_uploads()
    work_off("analysis", "tests")
    assert automatic(gathered, "waiting") == entry.automatic.rows

    coded_study.visits.get(dyad__pseudonym="d0").dyad.record_consent("withdrawn", None)
    add_visit(coded_study, "later", films[3], coded=False)
    code_new_uploads()
    assert gathered.entries.count() == 2
    assert client.get(f"/models/{gathered.applies_id}.json").status_code == 404


def test_a_model_goes_to_another_study_and_is_never_scored_on_a_video_that_it_learnt_from(client, coded_study, films):
    exported = client.get(f"/models/{analyse(coded_study).models.get().pk}.json").getvalue()
    other = Study.found("Elsewhere", coded_study.owner)
    for name, film in (("renamed", films[0]), ("fresh", films[3])):
        add_visit(other, name, film)

    def bring(data):
        file = SimpleUploadedFile("theirs.json", data)
        return client.post(f"/studies/{other.pk}/models/import/", {"model": file}, follow=True).text

    assert "not a model" in bring(exported[:-9])
    assert "The infant model of theirs.json" in bring(exported)
    code_new_uploads()
    assert not other.runs.exists()
    client.post(f"/models/{Model.objects.get(run=None).pk}/try/")
    work_off("analysis", "tests")

    [scored] = rows_of(files_of(other.runs.get())["subjects.csv"])
    assert (scored["dyad"], float(scored["kappa"]) > 0.5) == ("fresh", True)
    assert f"<b>{float(scored['kappa']):.2f}</b>" in client.get(f"/studies/{other.pk}/models/").text
    add_visit(other, "renamed-later", films[1])
    client.post(f"/models/{Model.objects.get(run=None).pk}/use/")
    work_off("analysis", "tests")
    assert ["learnt from" in each.note for each in Entry.objects.filter(run__study=other, tables=[])] == [True] * 2
    assert b'"d0' not in exported
    assert "The infant model of Run 1" in trail("North", "download")[0][2]
    coded_study.visits.get(dyad__pseudonym="d2").dyad.record_consent("withdrawn", None)
    assert not Model.objects.usable().exists()


def test_a_script_takes_a_model_to_another_study_tries_it_and_puts_it_to_use(user, coded_study, films):
    script, run = script_of(user), analyse(coded_study)
    other = Study.found("Elsewhere", coded_study.owner)
    models = f"/api/v1/studies/{other.pk}/models"
    [made] = script.get(f"/api/v1/studies/{coded_study.pk}/models").json()["items"]
    exported = script.get(f"/api/v1/models/{made['id']}/file").getvalue()

    refused, brought = (script.post(models, {"file": SimpleUploadedFile("m.json", data)}) for data in (b"{}", exported))
    model = f"/api/v1/models/{brought.json()['id']}"

    assert (made["run_id"], refused.status_code, brought.status_code) == (run.pk, 400, 201)
    assert (script.post(f"{model}/try").json(), script.get(f"{models}/current").json()) == (None, [])
    add_visit(other, "fresh", films[3])
    tried = script.post(f"{model}/try").json()
    work_off("analysis", "tests")
    [scored] = script.get(f"/api/v1/runs/{tried['id']}/results").json()["subjects"]
    assert (scored["dyad"], scored["kappa"] > 0.5) == ("fresh", True)
    assert [script.post(f"{model}/use").json()] == script.get(f"{models}/current").json() == [brought.json()]
