import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from processing.codings.formats.files import WRITERS
from studies.catalog.models import Recording
from studies.coding.models import Coding, CodingUpload, CodingVersion, SavedChoices, save_coding
from studies.jobs.attempt import work_off
from tests.clips import babble, write_clip
from tests.processing.test_formats import eaf
from tests.processing.test_tracker import LEFT, RIGHT, stage
from tests.site.builders import add_visit, upload_coding

ELAN = eaf(
    {"gaze": [("a1", "mum", 2000, 3000), ("a2", "toy", 3000, 4000)], "talk": [("a3", "hi", 2000, 3000)]},
    [("v.mp4", 1000)],
)
CODES = {"track": "gaze", "shown_track": "gaze", "code:mum": "at", "code:toy": "away", "person": "infant"}


def bring(client, visit, content, name="c.eaf", **more):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return client.post(f"/visits/{visit.pk}/codings/", {"coding": file, "person": "infant"} | more).url


@pytest.fixture
def filmed(study, tmp_path):
    """A visit whose video has frames of uneven length, and starts at 500 ms."""
    visit = add_visit(study, "d1", video=write_clip(tmp_path / "v.mp4", [0, 33, 70, 200, 233, 500, 540, 6000]))
    work_off("playback", "tests")
    visit.recordings.update(offset_ms=500)
    return visit


def test_the_preview_asks_step_by_step_and_stores_only_intervals(client, filmed, settings):
    preview = bring(client, filmed, ELAN)
    assert "Choose the track" in client.get(preview).text
    assert "Say what each" in client.post(preview, {"track": "gaze", "person": "infant"}).text
    page = client.post(preview, CODES)

    assert (
        page.context["lanes"][0]["rows"]
        == client.get(preview).context["lanes"][0]["rows"]
        == [(3500, 4500, "at"), (4500, 5500, "away")]
    )
    assert "1000, as the file states" in page.text
    assert not Coding.objects.exists()

    client.post(preview, CODES | {"import": ""})

    assert CodingVersion.objects.get().intervals == [(3500, 4500, "at"), (4500, 5500, "away")]
    assert not list(settings.MEDIA_ROOT.rglob("*-coding"))
    assert client.post(preview, CODES | {"import": ""}).status_code == 404


def test_a_failed_or_empty_import_leaves_earlier_codings_whole(client, filmed, monkeypatch):
    upload_coding(client, filmed, "0,100,at", coder_name="A")
    before, preview = list(CodingVersion.objects.values()), bring(client, filmed, ELAN)

    assert "holds no intervals" in client.post(preview, CODES | {"code:mum": "", "code:toy": "", "import": ""}).text
    assert "overlaps" in upload_coding(client, filmed, "0,100,at\n50,150,away")
    monkeypatch.setattr("studies.coding.imports.intake.discard", lambda upload: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        client.post(preview, CODES | {"import": ""})

    assert list(CodingVersion.objects.values()) == before
    assert Coding.objects.in_use().get().coder_name == "A"


def test_choices_are_saved_and_settle_the_other_files_that_wait(client, study):
    visits = [add_visit(study, f"d{number}") for number in range(4)]
    upload_coding(client, visits[2], "0,9,at", coder_name="Earlier")
    for visit in visits[:3]:
        given = {"pseudonym": str(visit.dyad), "label": "1", "consent": "analysis", "person": "infant"}
        answer = client.post(
            f"/studies/{study.pk}/visits/", given | {"coding": SimpleUploadedFile("c.eaf", ELAN.encode())}
        )
        assert "needs a look" in answer.json()["notes"][0]

    client.post(
        CodingUpload.objects.first().get_absolute_url(),
        CODES | {"offset_ms": 7, "import": "", "save_as": "ELAN", "others_too": ""},
    )
    work_off("analysis", "tests")

    assert [visit.codings.get().latest().rows[0][0] for visit in visits[:3]] == [2007, 3000, 0]
    assert "would take its place" in CodingUpload.objects.get().problem
    saved = json.loads(client.get(f"/saved-choices/{SavedChoices.objects.get().pk}.json").content)
    assert saved == {"track": "gaze", "codes": {"mum": "at", "toy": "away"}}
    assert client.post(bring(client, visits[3], ELAN), {"use_saved": "elan"}).context["ready"]


@pytest.mark.parametrize("form", WRITERS)
def test_a_download_comes_back_with_every_frame_as_it_was(client, filmed, form):
    rows = [(500, 540, "at"), (540, 733, "away"), (1000, 6500, "uncodable")]
    version = save_coding(filmed, rows, person="infant", role="primary", coder_name="")
    file = client.get(f"/coding-versions/{version.pk}/{form}/").content

    client.post(
        bring(client, filmed, file), {"person": "infant", "role": "reliability", "visit_clock": "on", "import": ""}
    )

    back = Coding.objects.get(role="reliability").latest()
    assert (
        client.get(f"/coding-versions/{back.pk}/frames/").text
        == client.get(f"/coding-versions/{version.pk}/frames/").text
    )
    assert client.get(f"/coding-versions/{back.pk}/frames/").text.splitlines()[1:6] == [
        "0,0,at",
        "1,33,away",
        "2,70,away",
        "3,200,away",
        "4,233,",
    ]


@pytest.fixture
def two_cameras(study, tmp_path):
    room = babble(20, seed=1)
    for person, start in (("infant", 0), ("parent", 32_000)):
        video = write_clip(tmp_path / f"{person}.mkv", range(0, 15_000, 500), sound=room[start:])
        visit = add_visit(study, "d1", video=video, person=person)
    return visit


def test_a_second_camera_is_lined_up_by_its_sound(two_cameras):
    work_off("playback", "tests")

    assert list(Recording.objects.values_list("person", "offset_ms")) == [("infant", 0), ("parent", 2000)]


def test_a_camera_that_has_a_coding_is_moved_only_by_the_user_and_takes_it_along(client, two_cameras):
    coding = save_coding(two_cameras, [(100, 900, "at")], person="parent", role="primary", coder_name="").coding
    work_off("playback", "tests")
    second = Recording.objects.get(person="parent")
    assert second.offset_ms == 0
    assert "the offset is <b>2000 ms</b>" in client.get(f"/recordings/{second.pk}/line-up/").text

    client.post(f"/recordings/{second.pk}/line-up/", {"offset_ms": 2040, "move": coding.pk})

    assert Recording.objects.get(person="parent").offset_ms == 2040
    assert [version.rows for version in coding.versions.all()] == [[[100, 900, "at"]], [[2140, 2940, "at"]]]


def test_a_split_screen_is_two_recordings_of_one_file_with_a_face_each(client, study, tmp_path):
    recording = add_visit(study, "d1", video=stage(tmp_path, 30, lambda n: LEFT, lambda n: RIGHT)).recordings.get()
    for _ in range(2):
        client.post(f"/recordings/{recording.pk}/split/", {"half": "right"})
    for queue in ("playback", "analysis"):
        work_off(queue, "tests")

    infant, parent = Recording.objects.all()
    assert (infant.video, infant.playback, infant.frame_times) == (parent.video, parent.playback, parent.frame_times)
    with infant.tracks.get().opened() as right, parent.tracks.get().opened() as left:
        assert (right.usable & left.usable).all()
        assert left.boxes[:, 0].max() < right.width / 2 < right.boxes[:, 0].min()
