"""Work out the measures of a report's archive again from its codings: python recompute.py archive.zip"""

import csv
import io
import sys
import zipfile
from itertools import groupby

from processing.codings.intervals import Interval
from processing.codings.measures import Measures, by_episode

archive = zipfile.ZipFile(sys.argv[1])


def rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.TextIOWrapper(archive.open(name), "utf-8-sig")))


files = {(r["lab"], r["dyad"], r["visit"], r["person"], r["kind"]): r["file"] for r in rows("codings.csv")}


def coding(*which: str) -> list[Interval]:
    found = rows(files[which]) if which in files else []
    return [Interval(int(row["onset_ms"]), int(row["offset_ms"]), row["code"]) for row in found]


out = csv.writer(sys.stdout)
who = ["lab", "dyad", "visit", "person", "source"]
out.writerow([*who, "episode", *Measures._fields])
for (*visit, person, source), group in groupby(rows("measures.csv"), key=lambda row: [row[name] for name in who]):
    given = list(group)
    whole, *episodes = (Interval(int(row["onset_ms"]), int(row["offset_ms"]), row["episode"]) for row in given)
    partner = coding(*visit, "parent" if person == "infant" else "infant", given[0]["partner_source"])
    found = by_episode(coding(*visit, person, source), whole[:2], episodes, partner)
    out.writerows([*visit, person, source, row["episode"], *each] for row, each in zip(given, found, strict=True))
