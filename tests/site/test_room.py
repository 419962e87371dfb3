"""What the server does with the room's edits, and with work that is handed in."""

import pytest

from studies.analysis.models import Entry
from studies.coding.models import Assignment, Coding, Edit, save_coding
from tests.site.builders import add_visit, analyse, assign, browser_of, edit, hand_in, member, send, upload_coding
from tests.support import rows_of

FIRST, SECOND = ([0, 4000, "at"], [4000, 10_000, "away"]), ([0, 5000, "at"], [5000, 10_000, "away"])


@pytest.fixture
def visit(study):
    return add_visit(study, "d1", consent="shared")


def begin(client, visit, work="code infant"):
    return client.post(f"/visits/{visit.pk}/begin/", {"work": work}).url


def looks(client, room, version=None):
    address = f"{room}draft" if version is None else f"{room}history?version={version}"
    return client.get(address).json()["layers"]["looks"]


def reliability(client, study, level="all"):
    rows = rows_of(client.get(f"/studies/{study.pk}/reliability.csv").getvalue())
    return {row["measure"]: row["value"] and float(row["value"]) for row in rows if row["level"] == level}


def test_an_edit_that_is_sent_again_counts_once(client, visit):
    room, edits = begin(client, visit), [edit([0, 90, "at"]), edit([30, 60, "away"]), edit([60, 70, "away"])]

    answers = [send(client, room, 0, *edits[:count]).json()["revision"] for count in (2, 2, 3, 1)]

    assert answers == [2, 2, 3, 1]
    assert looks(client, room) == [[0, 30, "at"], [30, 60, "away"], [60, 70, "away"], [70, 90, "at"]]


def test_edits_from_a_window_that_is_out_of_date_are_kept_apart(client, visit):
    room, late = begin(client, visit), edit([10, 20, "uncodable"])
    send(client, room, 0, edit([0, 90, "at"]))
    send(client, room, 1, edit([0, 90, "away"]))

    assert [send(client, room, 1, late).status_code for _ in range(2)] == [409, 409]
    assert "changed in another window" in client.post(f"{room}hand-in/", {"revision": 1}, follow=True).text

    apart, *_, start = client.get(f"{room}history").json()["versions"]
    assert looks(client, room) == [[0, 90, "away"]]
    assert looks(client, room, apart["id"]) == [[0, 10, "at"], [10, 20, "uncodable"], [20, 90, "at"]]
    assert (looks(client, room, start["id"]), Edit.objects.count()) == ([], 3)


@pytest.mark.parametrize(
    "rows", [[[9, 1, "at"]], [[0, 9, "at"], [5, 20, "at"]], [[0, 9, "\0"]], [[0, 9, 1]], [[-1, 9, ""]]]
)
def test_a_malformed_edit_is_refused_with_its_whole_batch(client, visit, rows):
    answer = send(client, begin(client, visit), 0, edit([0, 9, "at"]), edit(*rows))

    assert (answer.status_code, Edit.objects.count()) == (400, 0)


def test_handing_in_needs_the_study_s_codes_and_displaces_nobody(client, visit):
    coder = member("North", "coder")
    room, theirs = assign(client, visit, coder), browser_of(coder)
    upload_coding(client, visit, "0,100,at")

    assert "othing is coded yet" in hand_in(theirs, room)
    assert "has none of the study" in hand_in(theirs, room, [0, 100, "toy"])
    assert "is handed in" in hand_in(theirs, room, [0, 100, "away"])
    assert send(theirs, room, 2, edit([0, 100, "at"])).status_code == 409
    hand_in(theirs, room)
    assert [(str(each), each.versions.get().rows) for each in Coding.objects.in_use()] == [
        ("Primary", [[0, 100, "at"]]),
        ("Reliability · North coder", [[0, 100, "away"]]),
    ]


def test_one_coder_s_spans_add_up_and_nothing_outside_them_is_kept(client, visit):
    coder = member("North", "coder")
    visit.episodes.create(name="reunion", onset_ms=8000, offset_ms=9000)

    for span in ({"onset": "0:01", "offset": "0:02"}, {"episode": "reunion"}):
        hand_in(browser_of(coder), assign(client, visit, coder, **span), *FIRST)

    assert Coding.objects.get().latest().rows == [[1000, 2000, "at"], [8000, 9000, "away"]]


def test_episodes_are_marked_in_the_room(client, visit):
    hand_in(client, begin(client, visit, "episodes"), [0, 500, "play"], [500, 900, "play"], [900, 2000, "still face"])

    assert list(visit.episodes.values_list("name", "offset_ms")) == [("play", 900), ("still face", 2000)]


def test_a_consensus_and_a_revision_leave_reliability_as_it_was(client, study, visit):
    coders = [member("North", "coder", name) for name in "ab"]
    rooms = [assign(client, visit, coder) for coder in coders]
    for coder, room, rows in zip(coders, rooms, (FIRST, SECOND), strict=True):
        hand_in(browser_of(coder), room, *rows)
    before = reliability(client, study)

    room = begin(client, visit, "consensus infant")
    browser_of(coders[1]).post(f"{rooms[1]}thread/", {"at_ms": 4500, "text": "Her eyes are still on him."})
    assert [each.text for each in client.get(room).context["thread"]] == ["Her eyes are still on him."]
    assert client.get(room).context["room"]["stretches"] == [[4000, 5000]]
    hand_in(client, room, [4000, 4500, "at"])
    primary = Coding.objects.get(role="primary")
    hand_in(client, client.post(f"/codings/{primary.pk}/revise/").url, *SECOND)

    assert (before["kappa"], before["agreement"], before["coverage"]) == (0.8, 0.9, 1)
    assert reliability(client, study) == before
    assert Coding.objects.get(role="consensus").latest().rows[1:] == [[4000, 4500, "at"], [4500, 10_000, "away"]]
    assert "The consensus" in client.get(f"/studies/{study.pk}/coding/").text

    client.post(f"/coding-versions/{primary.versions.first().pk}/restore")
    assert [each.rows[0][1] for each in primary.versions.all()] == [4000, 5000, 4000]


def test_reliability_is_given_for_each_lab_coder_pair_and_visit(client, study):
    for number, (lab, shift) in enumerate([("North", 1000), ("North", 0), ("North", 2000), ("North", 500)]):
        visit, turn = add_visit(study, f"d{number}", lab=lab), 2000 + 1000 * number
        for name, role, ms in zip(
            "AB"[:: (-1) ** number], ("primary", "reliability"), (turn, turn + shift), strict=True
        ):
            save_coding(visit, [(0, ms, "at"), (ms, 10_000, "away")], person="infant", role=role, coder_name=name)

    pooled = [reliability(client, study, level) for level in ("all", "lab", "coder pair")]

    assert [(each["agreement"], each["event_agreement"]) for each in pooled] == [(0.9125, 0.75)] * 3
    assert reliability(client, study, "visit")["agreement"] == 0.95
    assert (pooled[0]["icc_shifts_per_min"], 0.5 < pooled[0]["icc_proportion_at"] < 1) == ("", True)
    assert "the measure is the same in every visit" in client.get(f"/studies/{study.pk}/reliability/").text


def test_a_reviewed_coding_trains_models_and_is_never_evidence(client, coded_study, films):
    visit = add_visit(coded_study, "d3", films[3], coded=False)
    first = analyse(coded_study, method="paper")
    entry = first.entries.get(visit=visit)

    room = client.post(f"/entries/{entry.pk}/review/").url
    assert looks(client, room) == entry.automatic.rows
    doubts = [doubt for *_, doubt in Assignment.objects.get().stretches]
    assert doubts[0] > doubts[-1]
    hand_in(client, room)
    save_coding(visit, FIRST, person="infant", role="reliability", coder_name="B")
    second = analyse(coded_study, method="paper")

    def scored(run):
        return rows_of(client.get(f"/runs/{run.pk}/files/subjects.csv").getvalue())

    assert Entry.objects.get(run=second, visit=visit).human.assisted
    assert [row for row in scored(second) if row["kappa"]] == [row for row in scored(first) if row["kappa"]]
    assert reliability(client, coded_study) == {}
