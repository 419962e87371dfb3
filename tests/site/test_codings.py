from django.core.files.uploadedfile import SimpleUploadedFile

from studies.catalog.models import Dyad, Visit
from studies.coding.models import Coding, Scheme
from tests.site.builders import add_visit, browser_of, csv_file, partner, scheme_form, upload_coding


def test_a_new_upload_is_a_new_version_and_a_bad_one_changes_nothing(client, study):
    visit = add_visit(study, "d1")
    for rows in ("0,100,at", "0,100,at", "0,200,away"):
        upload_coding(client, visit, rows)

    assert "d1.csv, row 2: the offset &#x27;x&#x27; is not a time" in upload_coding(client, visit, "0,x,at")
    first, second = Coding.objects.get().versions.all()
    assert second.intervals == [(0, 200, "away")]
    assert client.get(f"/coding-versions/{first.pk}.csv").text == "onset_ms,offset_ms,code\n0,100,at\n"


def test_another_coder_s_primary_puts_the_first_in_the_bin_and_that_can_be_undone(client, study):
    visit = add_visit(study, "d1")
    upload_coding(client, visit, "0,100,at", coder_name="A")

    assert "takes the place of “Primary · A”" in upload_coding(client, visit, "0,100,away", coder_name="B")
    assert Coding.objects.in_use().get().coder_name == "B"
    client.post(f"/restore/coding/{Coding.objects.get(coder_name='A').pk}/")
    assert (Coding.objects.in_use().get().coder_name, Coding.objects.count()) == ("A", 2)


def test_a_study_s_own_codes_are_accepted_and_cannot_be_dropped_once_used(client, study):
    visit, url = add_visit(study, "d1"), f"/studies/{study.pk}/codes/"
    assert "is not one of the study" in upload_coding(client, visit, "0,100,Mum")
    assert "“mum” is there twice" in client.post(url, scheme_form(mum="at", Mum="away")).text

    client.post(url, scheme_form(at="at", Mum="at", toy="away"))
    upload_coding(client, visit, "0,100,MUM")

    assert "“mum” is used in a stored coding" in client.post(url, scheme_form(at="at", toy="away")).text
    assert Scheme.meanings_in(study) == {"at": "at", "mum": "at", "toy": "away"}


def test_adding_a_visit_needs_consent_and_a_sound_coding(client, study):
    url, given = f"/studies/{study.pk}/visits/", {"pseudonym": "d1", "label": "1", "person": "infant"}

    assert "consent" in client.post(url, given).json()["errors"][0]
    assert (
        client.post(url, given | {"consent": "analysis", "coding": SimpleUploadedFile("a.txt", b"no")}).status_code
        == 400
    )
    assert not Dyad.objects.exists()

    client.post(url, given | {"consent": "analysis", "coding": csv_file("1,5,at")})
    client.post(url, given | {"consent": "analysis", "pseudonym": "D1", "label": "2"})
    assert "whose consent is analysis" in client.post(url, given | {"consent": "shared"}).json()["errors"][0]
    assert (Dyad.objects.get().consent, Visit.objects.count(), Coding.objects.count()) == ("analysis", 2, 1)


def test_a_partner_lab_adds_codings_and_cannot_replace_the_family_s_lab_s(client, study):
    visit, south = add_visit(study, "d1", consent="shared"), browser_of(partner(study))
    upload_coding(south, visit, "0,100,away", coder_name="A")
    upload_coding(client, visit, "0,100,at", coder_name="A")
    theirs, ours = Coding.objects.order_by("pk")

    assert "only they or North can replace it" in upload_coding(south, visit, "0,200,away", coder_name="A")
    assert "only they or North can replace it" in south.post(f"/restore/coding/{theirs.pk}/", follow=True).text
    upload_coding(south, visit, "0,300,away", role="reliability")

    assert [(str(each.lab), each.role) for each in Coding.objects.in_use()] == [
        ("North", "primary"),
        ("South", "reliability"),
    ]
    assert [version.rows for version in ours.versions.all()] == [[[0, 100, "at"]]]
