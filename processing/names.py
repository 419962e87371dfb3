"""When two spellings name the same lab, dyad, visit, coder or level. What looks alike must not make a second one."""

import unicodedata
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")
INVISIBLE = str.maketrans("", "", "\u00ad\u200b\u2060\ufeff")


def tidy(name: str) -> str:
    """As it is stored. Text that was pasted from a page or a document often holds no-break or doubled spaces."""
    return " ".join(name.split())


def folded(name: str) -> str:
    """As it is compared: without letter case, and with accents in one form, since macOS writes them as marks."""
    return unicodedata.normalize("NFC", tidy(name.translate(INVISIBLE)).casefold())


def closest(name: str, known: Mapping[str, T]) -> T | None:
    """What has that very name, or else one that compares as equal."""
    wanted = folded(name)
    return known.get(name) or next((each for spelt, each in known.items() if folded(spelt) == wanted), None)
