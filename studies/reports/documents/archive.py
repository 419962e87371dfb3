"""A report's tables, workbook and codings: all that its numbers can be worked out from again."""

import io
import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import xlsxwriter
from django.forms import model_to_dict

from processing import __version__
from processing.codings.agreement import RESAMPLES
from processing.codings.estimates import SEED
from processing.codings.formats.plain import write_plain
from processing.tables import Listing
from studies.analysis.sheets import read_codings
from studies.coding.models import CodingVersion
from studies.reports.coders.reliability import figures_listing
from studies.reports.documents import methods
from studies.reports.documents.dictionary import dictionary
from studies.reports.documents.keeping import WORKBOOK
from studies.reports.documents.material import Material
from studies.reports.documents.references import cited_in
from studies.reports.downloads import Files, in_codings, run_tables
from studies.reports.looking.listings import KIND_NAMES, LISTINGS

MOST_SHEET_ROWS = 2**20 - 1  # Excel's limit


def archive_files(material: Material) -> Files:
    tables = {name: make(material.sample) for name, (make, _) in LISTINGS.items()}
    each = [figures_listing(found) for found in material.coders.values()]
    tables["reliability.csv"] = Listing(each[0].header, [row for listing in each for row in listing.rows])
    tables |= {name: make() for name, make in run_tables(material.results).items()} if material.results else {}
    index, files = [], Files()
    for (lab, dyad, visit, person, kind, *more), content in codings(material):
        path = in_codings(lab, dyad, "-".join([visit, person, kind, *map(str, more[:1])]) + ".csv")
        index.append((lab, dyad, visit, person, kind, *(more[1:] or (None, None)), path))
        files[path] = partial(bytes, content)
    tables["codings.csv"] = Listing(["lab", "dyad", "visit", "person", "kind", "role", "coder", "file"], index)
    tables["dictionary.csv"] = dictionary(tables, material.sample)
    paragraphs = methods.paragraphs(material)
    return {
        WORKBOOK: partial(workbook, tables),
        "methods.txt": "\n\n".join([*paragraphs, *cited_in(paragraphs)]).encode,
        "settings.json": partial(settings, material),
        **{name: table.csv for name, table in tables.items()},
        **files,
    }


def codings(material: Material) -> Iterator[tuple[tuple[str, ...], bytes]]:
    """Those that were measured, and then the coders' own in the study's codes."""
    cases = {case.visit_id: case for case in material.sample.cases}
    for case, theirs in read_codings(material.scope, material.sample.cases):
        for (person, kind), intervals in theirs.items():
            yield (case.lab, case.dyad, case.label, person, KIND_NAMES[kind]), write_plain(intervals)
    originals = {each.version_id for case in cases.values() for each in case.human.values()}
    originals |= {
        each.pk for found in material.coders.values() for pair in found.pairs for each in (pair.first, pair.second)
    }
    for version in CodingVersion.objects.filter(pk__in=originals).select_related("coding").order_by("pk").iterator(100):
        coding, case = version.coding, cases[version.coding.visit_id]
        about = ("original", str(version.pk), coding.role, coding.coder_name)
        yield (case.lab, case.dyad, case.label, coding.person, *about), write_plain(version.intervals)


def settings(material: Material) -> bytes:
    sample = material.sample
    about = {
        "format": 1,
        "gazeweb": __version__,
        "study": material.scope.study.name,
        "synthetic": material.scope.study.synthetic,
        "made_at": material.made_at.isoformat(timespec="seconds"),
        "source": sample.source,
        "codes": material.scope.meanings,
        "rules": model_to_dict(sample.rules, exclude=["id", "study"]),
        "resampling": {"resamples": RESAMPLES, "seed": SEED},
        "scored_run": material.results and material.results.run.number,
        "runs": {
            run.number: {"settings": asdict(run.settings), "learns": run.learns, "versions": run.versions}
            for run in material.runs
        },
    }
    return json.dumps(about, indent=2, ensure_ascii=False).encode()


def workbook(tables: dict[str, Listing]) -> bytes:
    """A sheet for each table. Text stays text, whatever it looks like."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True, "bottom": 1})
        for name, table in tables.items():
            for part, start in enumerate(range(0, len(table.rows) or 1, MOST_SHEET_ROWS), 1):
                sheet = book.add_worksheet(name.removesuffix(".csv") + f" {part}" * (part > 1))
                sheet.add_write_handler(str, write_text)
                sheet.write_row(0, 0, table.header, bold)
                for number, row in enumerate(table.rows[start : start + MOST_SHEET_ROWS], 1):
                    sheet.write_row(number, 0, row)
                sheet.freeze_panes(1, 0)
                sheet.autofit(320)
    return out.getvalue()


def write_text(sheet: xlsxwriter.worksheet.Worksheet, row: int, column: int, text: str, *style: object) -> int:
    """The library's own rule would take `{=…}` for a formula."""
    return sheet.write_string(row, column, text, *style) if text else 0
