"""Propose what each file in a lab's folder is: from its manifest if it has one, and otherwise from the names."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from processing.codings.manifest import BY_SOUND, ManifestRow
from processing.codings.settling import PERSON_WORDS
from processing.names import folded
from processing.paths import VIDEO_ENDINGS

CODING_ENDINGS = (".opf", ".eaf", ".boris", ".gz", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".npz")
ROLE_WORDS = {
    **dict.fromkeys(("primary", "pri", "main"), "primary"),
    **dict.fromkeys(("reliability", "rel", "reli", "irr", "second", "double"), "reliability"),
    **dict.fromkeys(("consensus", "agreed"), "consensus"),
}
PEOPLE = {word: person for person, words in PERSON_WORDS.items() for word in words}
FILLERS = {
    *("video", "videos", "vid", "coding", "codings", "coded", "codes", "raw", "data", "gaze", "export", "exports"),
    *("datavyu", "elan", "boris", "converted", "final", "cam", "camera", "view", "face", "copy", "private", "avchd"),
    *("bdmv", "stream", "dcim", "annotation", "annotations", "looks"),
}
NOT_AFTER_WORD, NOT_BEFORE_WORD = r"(?<![^\W_])", r"(?![^\W_])"
DATE = re.compile(r"(?<!\d)(\d{4}[-_.]\d\d[-_.]\d\d|20\d\d[01]\d[0-3]\d|\d\d?([-.])\d\d?\2\d\d(\d\d)?)(?!\d)")
CAMCORDER = re.compile(r"(?:mvi|img|dsc[fn]?|gopr|g[hx]|vid|mov|mah|m2u)?_?\d{4,8}|c\d{4}", re.IGNORECASE)


def marked(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{NOT_AFTER_WORD}(?:{pattern}){NOT_BEFORE_WORD}", re.IGNORECASE)


VISIT = marked(r"(?:visit|session|sess?|wave|time|v|t)[-_ ]?0*(\d{1,2})|(\d{1,2}[-_ ]?(?:m|mos?|months?))")
CAMERA = marked(r"(?:camera|cam|view)[-_ ]?(\d{1,2}|[a-d])")
CODER = marked(r"(?:coder|rater|observer|human)[-_ ]?([^\W_]{1,20})")


@dataclass
class Proposal:
    path: str
    kind: str  # video or coding
    dyad: str = ""
    visit: str = "1"
    person: str = "infant"
    name: str = ""  # of the camera, or of the coder
    role: str = ""
    consent: str = ""
    include: bool = True
    note: str = ""
    details: dict[str, Any] = field(default_factory=dict)  # what a manifest says beyond this


def kind_of(path: str) -> str:
    parts = PurePosixPath(path).parts
    if any(part.startswith((".", "~$", "__MACOSX")) for part in parts) or path.casefold().endswith("readme.txt"):
        return ""
    return (
        "video" if path.lower().endswith(VIDEO_ENDINGS) else "coding" if path.lower().endswith(CODING_ENDINGS) else ""
    )


def from_manifest(rows: list[ManifestRow]) -> list[Proposal]:
    proposals, seen = [], set()
    for row in rows:
        about: dict[str, Any] = {"dyad": row.dyad, "visit": row.visit, "person": row.person, "consent": row.consent}
        about |= (
            {"include": False, "consent": "", "note": "Its consent is withdrawn."} if row.consent == "withdrawn" else {}
        )
        if (*row.person_key, row.video) not in seen:
            seen.add((*row.person_key, row.video))
            details: dict[str, Any] = {"region": row.region, "neutral_ms": row.neutral_ms, "lab": row.lab}
            details |= {"offset_ms": None if row.offset == BY_SOUND else row.offset or 0}
            details |= {"age_days": row.age_days, "episodes": row.episodes, "groups": row.groups}
            proposals.append(Proposal(row.video.as_posix(), "video", **about, name=row.camera, details=details))
        if row.coding:
            details = {
                "video": row.video.as_posix(),
                "saved": row.saved_choices,
                "reading": row.reading,
                "lab": row.lab,
            }
            proposals.append(
                Proposal(row.coding.as_posix(), "coding", **about, name=row.coder, role=row.role, details=details)
            )
    return proposals


def from_names(paths: list[str]) -> list[Proposal]:
    named = [read_name(path) for path in sorted(paths) if kind_of(path)]
    # A word that every file has, such as the study's name, tells none of them apart.
    counts = Counter(word for _, words in named for word in {word.casefold() for word in words})
    common = {word for word, count in counts.items() if count == len(named)}
    if not any(has_digit(word) and word not in common for word in counts):
        common = {word for word in common if not has_digit(word)} if any(map(has_digit, common)) else common
    for proposal, words in named:
        name_dyad(proposal, words, common)
    proposals = [proposal for proposal, _ in named]
    match_codings(proposals)
    return sorted(proposals, key=lambda each: (each.dyad.casefold(), each.visit, each.kind != "video", each.person))


def has_digit(word: str) -> bool:
    return any(letter.isdigit() for letter in word)


def read_name(path: str) -> tuple[Proposal, list[str]]:
    """What the words in a path say, and the words that are left."""
    proposal = Proposal(path, kind_of(path))
    *folders, stem = PurePosixPath(path.removesuffix(".gz")).with_suffix("").parts
    text = DATE.sub(
        " ",
        "/".join(
            folders if folders and CAMCORDER.fullmatch(stem) and any(map(has_digit, folders)) else [*folders, stem]
        ),
    )

    def take(pattern: re.Pattern[str], *, needs_more: bool = False) -> str:
        nonlocal text
        found, rest = pattern.search(text), pattern.sub(" ", text)
        if not found or (needs_more and not has_digit(rest) and not found[0].casefold().startswith(("vis", "ses"))):
            return ""  # With no other number, T07 is the dyad.
        text = rest
        return next(filter(None, found.groups()))

    proposal.name = take(CAMERA if proposal.kind == "video" else CODER)
    proposal.name = f"Coder {proposal.name}" if proposal.kind == "coding" and len(proposal.name) == 1 else proposal.name
    take(CAMERA)
    proposal.visit = re.sub(r"[-_ ]", "", take(VISIT, needs_more=True)) or "1"
    words = []
    for word in re.findall(r"[^\W_]+", text):
        joined = re.fullmatch(r"(.*\d)(\D+)", word)  # as in d07infant
        for part in joined.groups() if joined and joined[2].casefold() in PEOPLE else [word]:
            proposal.person = PEOPLE.get(part.casefold(), proposal.person)
            proposal.role = ROLE_WORDS.get(part.casefold(), proposal.role) if proposal.kind == "coding" else ""
            words += [] if part.casefold() in (*PEOPLE, *ROLE_WORDS, *FILLERS) else [part]
    return proposal, words


def name_dyad(proposal: Proposal, words: list[str], common: set[str]) -> None:
    own = [at for at, word in enumerate(words) if word.casefold() not in common] or list(range(len(words)))[-1:]
    at = next((at for at in own if has_digit(words[at])), own[0] if own else None)
    if at is None:
        proposal.note = "Its name does not say which dyad it is."
        return
    # A bare number keeps the word before it, as in dyad_07.
    prefix = (
        re.search(rf"([^\W\d_]{{1,10}}[-_ ]){re.escape(words[at])}(?!\d)", proposal.path)
        if words[at].isdigit()
        else None
    )
    keeps = prefix and prefix[1][:-1].casefold() not in (*PEOPLE, *FILLERS)
    proposal.dyad = ((prefix[1] if prefix and keeps else "") + words[at])[:60]
    rest = [words[other] for other in own if other > at and words[other].casefold() != words[at].casefold()]
    proposal.name = proposal.name or (
        rest[-1][:40] if rest and rest[-1].casefold() not in proposal.dyad.casefold() else ""
    )
    if not has_digit(proposal.dyad):
        proposal.note = "If this is a real name, give a pseudonym instead."


def match_codings(proposals: list[Proposal]) -> None:
    """Give one dyad one spelling, and each person's codings of a visit their roles."""

    def core(dyad: str) -> tuple[str, ...]:
        return tuple(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", dyad.casefold()))

    spelt = {core(each.dyad): each.dyad for each in reversed(proposals) if each.kind == "video"}
    groups = defaultdict(list)
    for each in proposals:
        each.dyad = spelt.get(core(each.dyad), each.dyad) if each.kind == "coding" else each.dyad
        groups[folded(each.dyad), each.visit, each.person, each.kind].append(each)
    filmed = {key[:2] for key in groups if key[3] == "video"}
    for (dyad, visit, person, kind), files in groups.items():
        for number, each in enumerate(files, 1):
            if kind == "coding":
                each.role = each.role or (
                    "reliability" if any(other.role == "primary" for other in files) else "primary"
                )
                unnamed = not each.name or any(other.name == each.name for other in files[: number - 1])
                each.name = f"Coder {number}" if each.role == "reliability" and unnamed else each.name
            if kind == "coding" and (dyad, visit) not in filmed:
                each.note = each.note or "No video in this folder has its dyad and visit."
            elif kind == "video" and len(files) > 1:
                each.note = each.note or f"Taken as one of {len(files)} cameras on the {person}. Is it another visit?"


def listed_file(paths: list[str], folder: str) -> "dict[str, Path]":
    """For a manifest in `folder`, each path that it could name, in lower case."""
    prefix = "" if folder in ("", ".") else f"{folder}/"
    return {path.removeprefix(prefix).casefold(): Path(path) for path in paths if path.startswith(prefix)}
