"""A document as a list of blocks, and its PDF. All text reaches typst as data, so none of it can be markup."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

import typst

from studies.reports.drawing import FONTS, Spec, as_svg
from studies.reports.shown import Shown

LAYOUT = Path(__file__).with_name("report.typ")
MOST_COLUMNS = 5  # of figures with notes, which a page has room for


class Document:
    def __init__(self, title: str, subtitle: str, made_at: datetime) -> None:
        self.about = {"title": title, "subtitle": subtitle, "date": f"{made_at.day} {made_at:%B %Y}"}
        self.made_at, self.blocks = made_at, list[dict[str, Any]]()

    def heading(self, text: str, level: int = 1) -> None:
        self.blocks.append({"kind": "heading", "text": text, "level": level})

    def say(self, *paragraphs: str, kind: str = "paragraph") -> None:
        """`kind` may also be `warning` or `reference`."""
        self.blocks += [{"kind": kind, "text": text} for text in paragraphs if text]

    def table(self, table: Shown, caption: str) -> None:
        """One that is too wide is set in parts."""
        columns = list(range(table.words, len(table.header)))
        noted = any(cell.note for row in table.rows for cell in row[table.words :])
        room = MOST_COLUMNS if noted else len(table.header)
        for start in range(0, len(columns) or 1, room) if table.rows else ():
            taken = [*range(table.words), *columns[start : start + room]]
            header, rows = [table.header[n] for n in taken], [[row[n][:2] for n in taken] for row in table.rows]
            text = f"{table.title}, continued." if start else f"{table.title}. {caption}"
            self.blocks.append({"kind": "table", "header": header, "rows": rows, "words": table.words, "text": text})

    def chart(self, spec: Spec, caption: str) -> None:
        if spec["data"]["values"]:
            self.blocks.append({"kind": "chart", "svg": as_svg(spec), "text": caption})

    def pdf(self) -> bytes:
        given = {"document": json.dumps(self.about | {"blocks": self.blocks})}
        return typst.compile(LAYOUT, font_paths=[FONTS], sys_inputs=given, timestamp=int(self.made_at.timestamp()))
