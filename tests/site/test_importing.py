import pytest
from django.urls import reverse
from django.utils import timezone

from processing.codings.choices import Choices
from processing.codings.manifest import read_manifest
from processing.errors import TableError
from processing.progress import ignore
from studies.catalog.models import Dyad, Recording, Study
from studies.catalog.models.consent import UNDO_WITHIN
from studies.catalog.partners import part_with
from studies.coding.imports.folder import import_folder
from studies.coding.models import Coding, CodingVersion
from studies.privacy.erasure import erase_due
from tests.clips import babble, write_clip
from tests.site.builders import upload_coding


@pytest.fixture
def load(tmp_path):
    folder = tmp_path / "study"
    folder.mkdir()

    def loading(rows, **files):
        contents = {"a_mp4": "A", "b_mp4": "B", "a_csv": "0,100,at", "b_csv": "0,100,away"} | files
        for name, content in contents.items():
            header = "onset_ms,offset_ms,code\n" * name.endswith("csv")
            (folder / name.replace("_", ".")).write_text(header + content)
        (folder / "manifest.csv").write_text(f"dyad,lab,video,coding,consent,neutral_ms\n{rows}\n")
        return import_folder(folder, read_manifest(folder), ignore)[0]

    return loading


BOTH = "d1,North,a.mp4,a.csv\nd2,South,b.mp4,b.csv"


def counts():
    return [model.objects.count() for model in (Study, Dyad, Recording, CodingVersion)]


def test_the_same_folder_again_updates_the_same_study(load):
    study = load(BOTH)
    assert load(BOTH.replace("North", "NORTH")) == study
    assert counts() == [1, 2, 2, 2]
    assert {dyad.consent for dyad in Dyad.objects.all()} == {"analysis"}

    load(BOTH, a_csv="0,500,at", b_mp4="filmed again")

    assert counts() == [1, 2, 3, 3]
    assert Recording.objects.in_use().count() == 2


def test_what_leaves_the_manifest_goes_to_the_bin_and_comes_back_with_it(load):
    load(BOTH)

    load("d1,North,a.mp4,")
    assert (Recording.objects.in_use().count(), Coding.objects.in_use().count()) == (1, 0)

    load(BOTH)
    assert (Recording.objects.in_use().count(), Coding.objects.in_use().count(), counts()) == (2, 2, [1, 2, 2, 2])


def test_one_bad_coding_stops_the_import_before_anything_is_stored(load):
    with pytest.raises(TableError, match=r"b\.csv, row 2"):
        load(BOTH, b_csv="9,1,at")

    assert counts() == [0, 0, 0, 0]


def test_choices_made_on_the_site_stand_until_the_manifest_changes(load):
    load("d1,North,a.mp4,a.csv,shared,100")
    Dyad.objects.get().record_consent("pending", None)
    Recording.objects.update(neutral_ms=777)

    load("d1,North,a.mp4,a.csv,shared,100")
    assert (Dyad.objects.get().consent, Recording.objects.get().neutral_ms) == ("pending", 777)

    load("d1,North,a.mp4,a.csv,analysis,")
    assert (Dyad.objects.get().consent, Recording.objects.get().neutral_ms) == ("analysis", None)


def test_a_withdrawn_dyad_s_files_are_not_taken_in(load):
    load("d1,North,deleted.mp4,deleted.csv,withdrawn")

    assert counts() == [1, 1, 0, 0]


SPELLINGS = ["Zoë 1", "ZOË\xa01", "zoe\u0308  1", "Zoë\u200b 1"]


@pytest.mark.parametrize("typed", SPELLINGS)
def test_a_withdrawal_reaches_its_dyad_however_the_names_were_spelt(load, client, user, typed):
    study = load("d0,Zoë 1,a.mp4,a.csv")
    lab = study.owner
    lab.memberships.get_or_create(user=user, role="admin")
    form = {"lab": lab.pk, "consent": "shared"}
    for spelt in (typed, *SPELLINGS):
        client.post(reverse("add_visit", args=[study.pk]), form | {"pseudonym": spelt, "label": spelt})
    assert (Dyad.objects.count(), study.visits.count()) == (2, 2)

    load(f"d0,Zoë 1,a.mp4,a.csv\n{SPELLINGS[1]},{typed},b.mp4,b.csv,withdrawn")

    assert [each.consent for each in Dyad.objects.order_by("pk")] == ["analysis", "withdrawn"]
    Dyad.objects.filter(consent="withdrawn").update(withdrawn_at=timezone.now() - UNDO_WITHIN)
    erase_due()
    assert Dyad.objects.count() == 1
    assert all(Dyad.objects.is_gone(lab, spelt) for spelt in SPELLINGS)
    assert not Dyad.objects.is_gone(lab, "Zoe 1")


def test_a_manifest_undoes_nothing_that_was_withdrawn_removed_or_replaced_on_the_site(load, client, user):
    rows = "d1,North,a.mp4,a.csv,{}\nd2,South,b.mp4,b.csv\nd3,North,a.mp4,a.csv"
    study = load(rows.format("analysis"))
    first, second, third = Dyad.objects.order_by("pk")
    first.record_consent("withdrawn", user)
    part_with(study, second.lab, user)
    upload_coding(client, third.visits.get(), "0,9,away", coder_name="Me")
    Recording.objects.get(visit__dyad=third).put_in_bin(user)

    load(rows.format("shared"))

    assert Dyad.objects.get(pk=first.pk).consent == "withdrawn"
    assert list(map(str, study.labs.all())) == ["North"]
    assert [each.coder_name for each in Coding.objects.in_use().order_by("pk")] == ["", "", "Me"]
    assert Recording.objects.in_use().count() == 2


def test_a_manifest_brings_cameras_episodes_groups_and_other_programs_codings(tmp_path):
    room = babble(20, seed=1)
    write_clip(tmp_path / "baby.mkv", [0, 33, 70, *range(200, 15_000, 500)], sound=room)
    write_clip(tmp_path / "mum.mkv", range(0, 15_000, 500), sound=room[32_000:])
    (tmp_path / "frames.txt").write_text("0, left\n1, left\n2, away\n")
    (tmp_path / "mum.csv").write_text("start,end,code\n1,2,at")
    (tmp_path / "manifest.csv").write_text(
        "dyad,lab,video,coding,person,coder,unit,offset,episodes_s,group_risk,region\n"
        "d1,North,baby.mkv,frames.txt,,A. Earlier,,,play 0-5; still 5-9,High\n"
        "d1,North,mum.mkv,mum.csv,parent,,s,sound\n"
        'd2,North,baby.mkv,,infant,,,,,high,"0,0,.5,1"\nd2,North,baby.mkv,,parent,,,,,,".5,0,.5,1"\n'
    )

    for _ in range(2):
        study, notes = import_folder(
            tmp_path, read_manifest(tmp_path), ignore, lambda row: Choices(codes={"left": "at"})
        )

    first, second = study.visits.all()
    assert [(each.coder_name, each.versions.get().intervals) for each in first.codings.all()] == [
        ("A. Earlier", [(0, 70, "at"), (70, 200, "away")]),
        ("", [(3000, 4000, "at")]),
    ]
    assert "by the sound, its offset is 2000 ms" in notes[0]
    assert list(first.episodes.values_list("name", "offset_ms")) == [("play", 5000), ("still", 9000)]
    assert first.levels(study.grouping_fields.all()) == second.levels(study.grouping_fields.all()) == {"risk": "High"}
    assert [len(set(second.recordings.values_list(name))) for name in ("video", "region")] == [1, 2]
