import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.crowd import crowd
from benchmarks.pages import PAGES
from processing.codings.intervals import Interval
from studies.analysis.models import Entry
from studies.catalog.models import Recording, Study
from studies.coding.models import save_coding
from tests.site.builders import add_visit, analyse, assign, browser_of, code, member, script_of
from tests.support import rows_of


def coded(study, name, at_s, *, role="primary", person="infant", end_s=20, **fields):
    """At for so many seconds of a play of 10 s, and away for the rest and for all of the still face."""
    visit = add_visit(study, name, **fields)
    if not visit.episodes.exists():
        visit.episodes.create(name="play", onset_ms=0, offset_ms=10_000)
        visit.episodes.create(name="Still-face" if name == "b" else "still face", onset_ms=10_000, offset_ms=20_000)
    rows = [Interval(0, 1000 * at_s, "at"), Interval(1000 * at_s, 1000 * end_s, "away")]
    save_coding(visit, rows, person=person, role=role, coder_name="")
    return visit


def table(client, study, name, **query):
    return rows_of(client.get(f"{study.get_absolute_url()}measures/{name}", query).content)


def mean_of(client, study, measure, episode="", level="Everyone", **query):
    wanted = (measure, episode, level, "infant")
    rows = table(client, study, "means.csv", **query)
    [row] = [row for row in rows if (row["measure"], row["episode"], row["level"], row["person"]) == wanted]
    return float(row["mean"]), int(row["dyads"])


def test_means_count_each_dyad_once_by_episode_lab_age_and_group(client, study):
    field = study.grouping_fields.create(name="Âge du père", levels=["young", "old"])
    study.labs.add(member("South").memberships.get().lab)
    for visit in (coded(study, "a", 2), coded(study, "a", 4, label="2"), coded(study, "b", 9, lab="South")):
        visit.age_days, visit.groups = (100, {field.key: "old"}) if visit.dyad.pseudonym == "a" else (130, {})
        visit.save()
    coded(study, "unconsented", 1, consent="pending")

    assert mean_of(client, study, "proportion_at", "play") == (0.6, 2)
    assert mean_of(client, study, "still_face_effect") == (-0.6, 2)
    assert mean_of(client, study, "latency_ms", "still face") == (0, 2)
    levels = {"North": 0.3, "South": 0.9, "3 months": 0.3, "4 months": 0.9, "old": 0.3, "Not given": 0.9}
    assert {level: mean_of(client, study, "proportion_at", "play", level)[0] for level in levels} == levels
    wide = table(client, study, "measures_wide.csv")
    assert [(row["proportion_at_play"], row["group_age_du_pere"]) for row in wide] == [
        ("0.2", "old"),
        ("0.4", "old"),
        ("0.9", ""),
    ]
    page = client.get(f"{study.get_absolute_url()}measures/").text
    assert "<td>60.0%<small>30.0% to 90.0%, n = 2</small></td>" in page
    assert "unconsented" not in page


def test_a_new_coding_or_episode_shows_at_once_and_a_consensus_comes_first(client, study):
    visit = coded(study, "a", 2)
    assert mean_of(client, study, "proportion_at", "play") == (0.2, 1)
    coded(study, "a", 5, role="consensus")
    coded(study, "a", 3)
    coded(study, "b", 7)
    assert mean_of(client, study, "proportion_at", "play") == (0.6, 2)
    assert mean_of(client, study, "proportion_at", "play", source="consensus") == (0.5, 1)

    visit.episodes.filter(name="play").update(onset_ms=4000)
    coded(study, "a", 6, person="parent")

    assert mean_of(client, study, "mutual_gaze_ms", "play") == (1000, 1)
    assert mean_of(client, study, "mutual_gaze_share", "play") == (pytest.approx(1 / 6, abs=1e-6), 1)


def test_each_rule_counts_whom_it_left_out(client, study):
    visits = [coded(study, name, 5, end_s=14 if name == "short" else 20) for name in ("kept", "old", "bare", "short")]
    for visit in visits:
        visit.age_days = 400 if visit.dyad.pseudonym == "old" else 100
        visit.save()
    visits[2].episodes.filter(name="play").delete()
    coded(study, "pending", 5, consent="pending")
    add_visit(study, "uncoded")
    for visit in visits:
        visit.episodes.create(name="Reunion", onset_ms=0, offset_ms=1)

    client.post(f"/studies/{study.pk}/rules/", {"least_codable_percent": 50, "oldest_days": 200, "every_episode": "on"})

    steps = [(row["visits_left_out"], row["visits_remaining"]) for row in table(client, study, "exclusions.csv")]
    assert steps == [("0", "6"), *(("1", str(left)) for left in range(5, 0, -1))]
    reasons = {row["dyad"]: (row["included"], row["left_out"][:7]) for row in table(client, study, "measures.csv")}
    assert reasons == {"kept": ("1", ""), "old": ("0", "Aged ov"), "bare": ("0", "An epis"), "short": ("0", "Codable")}
    refused = client.post(
        f"/studies/{study.pk}/rules/", {"least_codable_percent": 0, "youngest_days": 9, "oldest_days": 1}, follow=True
    )
    assert "The youngest age is above the oldest" in refused.text


def test_the_model_is_compared_only_on_what_it_was_scored_on_and_stands_in_for_a_short_coding(
    client, coded_study, films
):
    short = add_visit(coded_study, "short", films[3], coded=False)
    save_coding(short, [Interval(0, 3000, "at")], person="infant", role="primary", coder_name="")
    run = analyse(coded_study, adapt_s=4)

    included = {
        row["dyad"]: row["source"] for row in table(client, coded_study, "measures.csv") if row["included"] == "1"
    }
    assert included == {"d0": "human", "d1": "human", "d2": "human", "short": "model"}
    points = rows_of(client.get(f"/runs/{run.pk}/measures/charts/bland-altman.csv").content)
    rest = [moment.code for moment in films[0].moments[100:]]
    assert [point["dyad"] for point in points] == ["d0", "d1", "d2"]
    assert float(points[0]["human"]) == pytest.approx(100 * rest.count("at") / (rest.count("at") + rest.count("away")))


def test_a_run_keeps_its_figures_and_says_what_has_changed_since(client, coded_study, films):
    run = analyse(coded_study, method="paper")
    before = client.get(f"/runs/{run.pk}/measures/measures.csv").content
    assert (
        "has changed since"
        not in client.get(run.get_absolute_url()).text + client.get(coded_study.get_absolute_url()).text
    )

    first = run.entries.first()
    code(first.visit, films[3])
    add_visit(coded_study, "new", films[3], coded=False)
    Recording.objects.filter(visit=first.visit).update(offset_ms=500)

    said = "1 coding was added, changed or deleted; 1 video was added; 1 video was given another offset"
    assert said in client.get(run.get_absolute_url()).text
    assert "The study has changed since Run 1" in client.get(coded_study.get_absolute_url()).text
    assert client.get(f"/runs/{run.pk}/measures/measures.csv").content == before
    looks = rows_of(client.get(f"/studies/{coded_study.pk}/measures/charts/timelines.csv").content)
    assert next(row["onset_ms"] for row in looks if row["lane"] == "model") == "500"


def test_a_blind_coder_sees_nothing_of_their_visit(client, study):
    visit, coder = coded(study, "hidden-one", 5), member("North", "researcher")
    Recording.objects.create(visit=visit, video="none")
    coded(study, "other", 5)
    assign(client, visit, coder)

    for path in ("measures/", "timelines/", "measures/measures.csv", "measures/charts/timelines.csv"):
        text = browser_of(coder).get(f"{study.get_absolute_url()}{path}").text
        assert ("other" in text, "hidden-one" in text) == (True, False)


def test_points_lead_to_their_visits_and_disagreements_to_their_moments(client, study):
    _, run = crowd(study, 4, 2)
    entry = Entry.objects.filter(run=run).first()
    link = f'href="{entry.get_absolute_url()}'

    for chart in ("charts/infant/subjects", "compare", "measures/charts/bland-altman"):
        svg, png, data = (client.get(f"/runs/{run.pk}/{chart}.{form}") for form in ("svg", "png", "csv"))
        assert f'{link}"' in svg.text
        assert png.content.startswith(b"\x89PNG")
        assert entry.visit.dyad.pseudonym in {row["dyad"] for row in rows_of(data.content)}
    assert "Your coders with each other" in client.get(f"/runs/{run.pk}/charts/infant/subjects.svg").text
    first_ms = min(entry.human.intervals[0].offset_ms, entry.automatic.intervals[0].offset_ms)
    assert f'{link}&amp;at={first_ms}"' in client.get(f"/runs/{run.pk}/timelines/").text


def test_the_front_page_counts_each_lab_s_work_and_lists_what_is_stuck(client, study):
    crowd(study, 12, 2)
    add_visit(study, "waiting", consent="pending")

    page = client.get(study.get_absolute_url()).text

    rows = re.findall(r'<th scope="row">(North|Zürich|All labs)</th>(.*?)</tr>', page)
    assert [" ".join([lab, *re.findall(r"\d+", cells)]) for lab, cells in rows] == [
        *("North 7 6 6 6 2", "Zürich 6 6 6 5 1", "All labs 13 12 12 11 3")
    ]
    assert "1 visit with consent pending" in page
    stuck = client.get(study.get_absolute_url(), {"show": "unfilmed"}).text
    assert (">waiting<" in stuck, "-0001<" in stuck) == (True, False)


def test_queries_do_not_grow_with_the_study(client, user):
    def queries(dyads, labs):
        study = Study.found("Crowd", user.memberships.get().lab)
        run = crowd(study, dyads, labs)[-1]
        urls = {"study": study.get_absolute_url(), "run": run.get_absolute_url()}
        urls["visit"], counts = study.visits.earliest("pk").get_absolute_url(), {}
        for path in set(PAGES) - {"/visits/1/"}:
            url = path.format(**urls).replace("/labs/1/", f"/labs/{study.owner_id}/")
            asker = script_of(user) if path.startswith("/api") else client
            asker.get(url)
            with CaptureQueriesContext(connection) as made:
                assert asker.get(url).status_code == 200
            counts[path] = len(made)
        return counts

    few, many = queries(20, 2), queries(70, 7)

    assert {path: count for path, count in many.items() if count > few[path]} == {}


def test_looking_over_time_names_each_group_s_line_once(client, study):
    for name, age_days in (("a", 100), ("b", 130)):
        visit = coded(study, name, 4)
        visit.age_days = age_days
        visit.save()
    chart = f"{study.get_absolute_url()}measures/charts/course.svg"

    grouped = client.get(chart, {"by": "age"}).text

    assert [grouped.count(f">{level}</text>") for level in ("3 months", "4 months")] == [1, 1]
    assert "role-legend" not in client.get(chart).text
