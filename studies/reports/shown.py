"""A table whose figures are spelt already. Pages and the PDF set the same ones, so they cannot disagree."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

from django.utils.safestring import mark_safe


class Cell(NamedTuple):
    text: str
    note: str = ""  # in small type
    url: str = ""

    def html(self, tag: str) -> str:
        text = f'<a href="{escape(self.url)}">{escape(self.text)}</a>' if self.url else escape(self.text)
        note, scope = f"<small>{escape(self.note)}</small>" * bool(self.note), ' scope="row"' * (tag == "th")
        return f"<{tag}{scope}>{text}{note}</{tag}>"


class Shown(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Cell]]
    words: int  # This many columns, from the left, hold words and not figures.

    @classmethod
    def of(cls, title: str, header: Sequence[str], rows: Sequence[Sequence[Any]], words: int = 1) -> "Shown":
        """Each value is a `Cell`, or just its text."""
        cells = [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        return cls(title, list(header), cells, words)

    def body(self) -> str:
        """The rows in HTML, which a template's loops would take several times as long over."""
        rows = ((first.html("th"), *(cell.html("td") for cell in rest)) for first, *rest in self.rows)
        return mark_safe("".join(f"<tr>{''.join(row)}</tr>" for row in rows))
