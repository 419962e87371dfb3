import io
import zipfile
from xml.etree import ElementTree

from django.core.cache import cache
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from studies.analysis.models import Entry, Run
from studies.catalog.models import Recording, Study, Visit
from studies.jobs.attempt import work_off
from studies.labs.models import Lab, User
from studies.reports.downloads import path_part
from tests.site.builders import add_visit, analyse, csv_file, hand_in, scheme_form, script_of
from tests.support import rows_of

MARKUP = '=<img src=x onerror="alert(1)">/..'


def test_the_migrations_match_the_models():
    out = io.StringIO()
    call_command("makemigrations", "--check", "--dry-run", stdout=out)

    assert "No changes" in out.getvalue()


def test_names_stay_text_in_pages_charts_tables_and_archives(client, coded_study, films):
    visit = add_visit(coded_study, MARKUP, films[3])
    run = analyse(coded_study, method="paper")

    for thing in (coded_study, visit, run):
        page = client.get(thing.get_absolute_url())
        assert "&lt;img src=x" in page.text
        assert "<img src=x" not in page.text
        assert "default-src 'self'" in page["Content-Security-Policy"]
    chart = ElementTree.fromstring(client.get(f"/runs/{run.pk}/charts/infant/subjects.svg").content)
    assert any(text.startswith("=<img") for text in chart.itertext())
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"/runs/{run.pk}/files/all.zip").content))
    assert rows_of(archive.read("subjects.csv"))[0]["dyad"] == f"'{MARKUP}"
    assert {name.count("/") for name in archive.namelist()} == {0, 3}


def test_markup_in_any_name_stays_text_on_every_page_and_in_the_audit_trail(client, study, user, films):
    visit = add_visit(study, MARKUP, consent="shared", video=films[0].video)
    work_off("playback", "tests")
    for model in (User, Lab, Study):
        model.objects.update(name=MARKUP)
    Visit.objects.update(label=MARKUP)
    lab, url = f"/labs/{study.owner_id}", study.get_absolute_url()
    client.post(f"{url}groups/new/", {"name": MARKUP, "levels": MARKUP})
    client.post(f"/visits/{visit.pk}/details/", {f"group_{study.grouping_fields.get().pk}": MARKUP})
    client.post(f"/visits/{visit.pk}/assign/", {"coder": user.memberships.get().pk, "person": "infant"})
    coding = {"coding": csv_file("0,9,at", MARKUP + "x"), "person": "infant", "coder_name": MARKUP}
    answers = [client.post(f"/visits/{visit.pk}/codings/", coding, follow=True)]
    answers.append(client.get(f"{url}import/"))
    chosen = {"import": "", "person": "infant", "coder_name": MARKUP, "save_as": MARKUP}
    answers.append(client.post(answers[0].request["PATH_INFO"], chosen, follow=True))
    answers.append(client.post(f"/delete/coding/{visit.codings.get().pk}/", follow=True))
    answers.append(client.post("/tokens/", {"name": MARKUP}))
    for address in (f"{lab}/invite/", f"{url}labs/invite/"):
        answers.append(client.post(address, {"email": "new@example.org", "role": "coder"}))
        answers.append(Client().get(answers[-1].context["link"]))
    pages = ["/", "/to-code/", visit.assignments.get().coder_url, url, f"{url}labs/", f"{url}groups/", f"{lab}/"]
    pages += [f"{lab}/dyads/?find={MARKUP}", f"{lab}/bin/", f"{lab}/audit/", visit.dyad.get_absolute_url()]
    answers += [client.get(page) for page in pages]
    client.post(f"{url}codes/", scheme_form(**{MARKUP: "at", "at": "at", "away": "away"}) | {"instructions": MARKUP})
    hand_in(client, room := visit.assignments.get().coder_url, [0, 9, MARKUP])
    client.post(f"{room}thread/", {"at_ms": 0, "text": MARKUP})
    pages = [room, f"{url}codes/", f"{url}coding/", f"{url}reliability/", f"/codings/{visit.codings.last().pk}/"]
    answers += [client.get(page) for page in pages]
    answers.append(client.post(f"{visit.dyad.get_absolute_url()}withdraw/", follow=True))

    for answer in answers:
        assert "&lt;img src=x" in answer.text
        assert "<img src=x" not in answer.text
    cells = [cell for row in rows_of(client.get(f"{lab}/audit.csv").getvalue()) for cell in row.values()]
    assert f"'{MARKUP}" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_no_name_leaves_its_folder_or_meets_another():
    names = ["..", "a/b", "a%2Fb", "a\\b", "Lab A", "Zürich", "St. Anne"]

    assert [path_part(name) for name in names] == ["%2E%2E", "a%2Fb", "a%252Fb", "a%5Cb", *names[4:]]


def test_page_and_download_give_the_same_figures_and_explain_an_undefined_kappa(client, coded_study):
    run = analyse(coded_study, method="paper")
    tables = (
        [[40, 10, 50], [10, 40, 0], [0, 0, 0]],
        [[9, 0, 0], [0, 0, 0], [0, 0, 0]],
        [[5, 0, 0], [0, 5, 0], [0] * 3],
    )
    for entry, table in zip(run.entries.all(), tables, strict=True):
        Entry.objects.filter(pk=entry.pk).update(tables=[["spectral", 5, table]])
    Run.objects.update(figures=None)

    page = client.get(run.get_absolute_url()).text
    rows = rows_of(client.get(f"/runs/{run.pk}/files/subjects.csv").content)

    assert [(row["frames"], row["coverage"], row["kappa"], row["agreement"]) for row in rows] == [
        ("100", "0.666667", "0.6", "0.8"),
        ("9", "1", "", "1"),
        ("10", "1", "1", "1"),
    ]
    assert "<td>0.60</td><td>80.0%</td><td>66.7%</td>" in page
    assert "<dd>0.80</dd>" in page
    assert "Over 2 infants of 3" in page
    assert "undefined<small>the coder and the model both used one" in page
    for chart in ("subjects", "comparison", "curve"):
        assert client.get(f"/runs/{run.pk}/charts/infant/{chart}.svg").text.startswith("<svg")


def test_queries_do_not_grow_with_the_study(client, coded_study, films, user):
    def queries():
        cache.clear()
        study, script = coded_study.get_absolute_url(), script_of(user)
        run = analyse(coded_study, method="paper")
        with CaptureQueriesContext(connection) as made:
            for url in ("/", study, f"{study}labs/", f"/runs/{run.pk}/", f"/runs/{run.pk}/files/all.zip"):
                assert client.get(url).status_code == 200
            for url in ("dyads", "audit", "bin"):
                assert client.get(f"/labs/{coded_study.owner_id}/{url}/").status_code == 200
            for url in ("/dyads", f"{study}visits", f"{study}runs", f"/runs/{run.pk}/results"):
                assert script.get(f"/api/v1{url}").status_code == 200
        return len(made)

    add_visit(coded_study, "uncoded", films[3], coded=False)
    few = queries()
    for number in range(4):
        add_visit(coded_study, f"more-{number}", films[3], coded=False)

    assert queries() == few


def test_the_neutral_must_be_a_usable_frame_and_stays_on_it_when_the_offset_changes(client, study, films):
    recording = add_visit(study, "d0", films[0]).recordings.get()
    covered_ms = 40 * next(n for n, moment in enumerate(films[0].moments) if moment.pose.covered)
    url = f"/recordings/{recording.pk}"

    assert "eyes were not tracked" in client.post(f"{url}/neutral/", {"time_ms": covered_ms}, follow=True).text
    client.post(f"{url}/neutral/", {"time_ms": 200})
    client.post(f"{url}/edit/", {"person": "infant", "offset_ms": 1000})
    assert Recording.objects.get().neutral_ms == 1200

    client.post(f"{url}/neutral/", {"clear": ""})
    assert Recording.objects.get().neutral_ms is None
