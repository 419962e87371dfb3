import pytest

from processing.codings.archive import from_names

# Each file, and its dyad, visit, person, camera or coder, and role.
FOLDERS = [
    {
        "videos/SF_dyad07_v1_infant.MP4": "dyad07|1|infant||",
        "videos/SF_dyad07_v1_mom.MP4": "dyad07|1|parent||",
        "videos/SF_dyad07_v2_infant.MP4": "dyad07|2|infant||",
        "videos/SF_dyad08_v1_infant.MP4": "dyad08|1|infant||",
        "codings/SF_Dyad7_v1_JX.opf": "dyad07|1|infant|JX|primary",
        "codings/SF_Dyad7_v1_NS.opf": "dyad07|1|infant|NS|reliability",
        "codings/SF_dyad08_v1_rel.opf": "dyad08|1|infant|Coder 2|reliability",
        "codings/SF_dyad08_v1.opf": "dyad08|1|infant||primary",
    },
    {
        "101/6mo/baby/00001.MTS": "101|6mo|infant||",
        "101/6mo/mother/MVI_2231.MOV": "101|6mo|parent||",
        "101/6mo/gaze coder A.eaf": "101|6mo|infant|Coder A|primary",
        "102/12 months/baby/00001.MTS": "102|12months|infant||",
    },
    {
        "2020-07-06 P_012 cam1.mov": "P_012|1|infant|1|",
        "2020-07-06 P_012 cam2.mov": "P_012|1|infant|2|",
        "2020-09-30 P_013 cam1.mov": "P_013|1|infant|1|",
        "P-12 consensus.xlsx": "P_012|1|infant||consensus",
    },
    {"T07.mp4": "T07|1|infant||", "T08infant.mp4": "T08|1|infant||", "T07.boris.gz": "T07|1|infant||primary"},
    {"study_d5_baby.mp4": "d5|1|infant||", "study_d5_dad.mp4": "d5|1|parent||"},
]


@pytest.mark.parametrize("folder", FOLDERS)
def test_names_give_dyads_visits_people_and_coders(folder):
    found = from_names([*folder, ".DS_Store", "videos/._a1.mp4", "notes.docx", "README.txt"])

    assert {each.path: "|".join([each.dyad, each.visit, each.person, each.name, each.role]) for each in found} == folder


def test_what_may_be_wrong_is_remarked_on():
    notes = {each.path: each.note for each in from_names(["rose.mp4", "d1_a.mp4", "d1_b.mp4", "d2.csv", "video.mp4"])}

    assert notes == {
        "rose.mp4": "If this is a real name, give a pseudonym instead.",
        **dict.fromkeys(["d1_a.mp4", "d1_b.mp4"], "Taken as one of 2 cameras on the infant. Is it another visit?"),
        "d2.csv": "No video in this folder has its dyad and visit.",
        "video.mp4": "Its name does not say which dyad it is.",
    }
