from base64 import b64encode
from pathlib import Path

import pytest

from studies.catalog.models import Recording
from studies.jobs.attempt import work_off
from tests.site.builders import add_visit


@pytest.fixture
def begin(client, study):
    visit = add_visit(study, "d1")

    def beginning(size, name="clip.mp4"):
        metadata = f"filename {b64encode(name.encode()).decode()},person {b64encode(b'infant').decode()}"
        headers = {"Upload-Length": str(size), "Upload-Metadata": metadata}
        return client.post(f"/visits/{visit.pk}/uploads/", headers=headers)

    return beginning


def send(client, url, offset, data):
    return client.patch(url, data, "application/offset+octet-stream", headers={"Upload-Offset": str(offset)})


def test_a_broken_upload_resumes_and_a_repeated_piece_changes_nothing(client, begin, clip):
    url = begin(len(clip), "../../outside.mp4")["Location"]
    send(client, url, 0, clip[:4])

    assert send(client, url, 0, clip[:4]).status_code == 409
    assert client.head(url)["Upload-Offset"] == "4"
    assert not Recording.objects.exists()
    assert send(client, url, 4, clip[4:]).status_code == 204
    assert send(client, url, 4, clip[4:]).status_code == 409

    recording = Recording.objects.get()
    assert client.head(url)["Track-Location"] == f"/recordings/{recording.pk}/track/"
    assert recording.video.name.startswith(f"{recording.visit.dyad.prefix}/")
    assert "outside" not in recording.video.name
    with recording.video.open() as video:
        assert video.read() == clip
    send(client, begin(len(clip), "again.mp4")["Location"], 0, clip)
    assert Recording.objects.count() == len(list(Path(recording.video.path).parent.glob("*-video"))) == 1


def test_a_file_that_is_not_a_video_is_refused_by_name_and_not_kept(client, begin, settings):
    answer = send(client, begin(9, "notes.mp4")["Location"], 0, b"not video")

    assert (answer.status_code, answer.text[:30]) == (422, "notes.mp4: this is not a video")
    assert not Recording.objects.exists()
    assert [path.name for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()] in ([], ["uploads.lock"])


@pytest.mark.parametrize(("size", "status", "why"), [(0, 400, "empty"), (10**12, 413, "50 GB"), ("many", 400, "size")])
def test_an_impossible_size_is_refused_at_once(begin, size, status, why):
    answer = begin(size)

    assert answer.status_code == status
    assert why in answer.text


def test_more_than_was_announced_is_refused(client, begin):
    assert send(client, begin(3)["Location"], 0, b"0123").status_code == 413


def test_video_is_served_in_ranges(client, study, films, monkeypatch):
    monkeypatch.setattr("studies.catalog.playback.LONGEST_RANGE", 1000)
    recording = add_visit(study, "d1", films[0]).recordings.get()
    url = f"/recordings/{recording.pk}/video.mp4"
    assert client.get(url).status_code == 404
    work_off("playback", "tests")

    whole = client.get(url).getvalue()
    part, rest = (client.get(url, headers={"Range": wanted}) for wanted in ("bytes=10-19", "bytes=500-"))

    assert (part.status_code, part.getvalue()) == (206, whole[10:20])
    assert (rest["Content-Range"], rest.getvalue()) == (f"bytes 500-1499/{len(whole)}", whole[500:1500])
    assert client.get(url, headers={"Range": f"bytes={len(whole)}-"}).status_code == 416
