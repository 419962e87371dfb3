from django.core.files.uploadedfile import SimpleUploadedFile

from studies.catalog.models import Dyad, Visit
from studies.coding.models import Coding, Scheme
from tests.site.builders import add_visit


def file(rows):
    return SimpleUploadedFile("d1.csv", f"onset_ms,offset_ms,code\n{rows}\n".encode())


def upload(client, visit, rows, **fields):
    data = {"coding": file(rows), "person": "infant"} | fields
    return client.post(f"/visits/{visit.pk}/codings/", data, follow=True).text


def test_a_new_upload_is_a_new_version_and_a_bad_one_changes_nothing(client, study):
    visit = add_visit(study, "d1")
    for rows in ("0,100,at", "0,100,at", "0,200,away"):
        upload(client, visit, rows)

    assert "d1.csv, row 2: the offset &#x27;x&#x27; is not a time" in upload(client, visit, "0,x,at")
    first, second = Coding.objects.get().versions.all()
    assert second.intervals == [(0, 200, "away")]
    assert client.get(f"/coding-versions/{first.pk}.csv").text == "onset_ms,offset_ms,code\n0,100,at\n"


def test_another_coder_s_primary_sets_the_first_aside_and_that_can_be_undone(client, study):
    visit = add_visit(study, "d1")
    upload(client, visit, "0,100,at", coder_name="A")

    assert "takes the place of “Primary · A”" in upload(client, visit, "0,100,away", coder_name="B")
    assert Coding.objects.in_use().get().coder_name == "B"
    client.post(f"/codings/{Coding.objects.get(coder_name='A').pk}/bring-back/")
    assert (Coding.objects.in_use().get().coder_name, Coding.objects.count()) == ("A", 2)


def test_a_study_s_own_codes_are_accepted_and_cannot_be_dropped_once_used(client, study):
    visit, url = add_visit(study, "d1"), f"/studies/{study.pk}/codes/"
    assert "is not one of the study" in upload(client, visit, "0,100,Mum")
    assert "cannot count as both" in client.post(url, {"at": "mum", "away": "Mum"}).text

    client.post(url, {"at": "at, Mum", "away": "toy"})
    upload(client, visit, "0,100,MUM")

    assert "“mum” is used in a stored coding" in client.post(url, {"at": "at", "away": "toy"}).text
    assert Scheme.meanings_in(study) == {"at": "at", "mum": "at", "toy": "away"}


def test_adding_a_visit_needs_consent_and_a_sound_coding(client, study):
    url, given = f"/studies/{study.pk}/visits/", {"pseudonym": "d1", "label": "1", "person": "infant"}

    assert "consent" in client.post(url, given).json()["errors"][0]
    assert client.post(url, given | {"consent": "analysis", "coding": file("5,1,at")}).status_code == 400
    assert not Dyad.objects.exists()

    client.post(url, given | {"consent": "analysis", "coding": file("1,5,at")})
    client.post(url, given | {"consent": "analysis", "pseudonym": "D1", "label": "2"})
    assert "whose consent is analysis" in client.post(url, given | {"consent": "shared"}).json()["errors"][0]
    assert (Dyad.objects.get().consent, Visit.objects.count(), Coding.objects.count()) == ("analysis", 2, 1)
