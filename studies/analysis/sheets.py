"""Each visit's measures, worked out once from its codings and then kept."""

import hashlib
from collections.abc import Container, Iterator, Sequence
from itertools import product

import numpy as np

from processing.arrays import Array
from processing.codings.intervals import Interval, in_meanings, only
from processing.codings.measures import Measures, after_first, by_episode, by_second, extent, length_ms, spans
from studies.analysis.cases import Case, Scope
from studies.analysis.models import Run, Sheet
from studies.coding.models import CodingVersion

FORMAT = 1
PEOPLE = ("infant", "parent")
# The last two are the coding that a run scored its model against and that model's, over the time that was scored.
HUMAN, MODEL, SCORED_HUMAN, SCORED_MODEL = KINDS = range(4)
COLUMNS = (*Measures._fields, "onset_ms", "offset_ms", "coded_ms")
CODED = COLUMNS.index("coded_ms")
AT_ONCE = 100  # visits whose codings are read together

Codings = dict[tuple[str, int], list[Interval]]  # by person and kind


def read_codings(scope: Scope, cases: Sequence[Case]) -> Iterator[tuple[Case, Codings]]:
    """In `at`, `away` and `uncodable`, on the visit's clock."""
    meanings: dict[str, str] = {}
    for earlier in Run.objects.filter(study=scope.study).order_by("number").values_list("meanings", flat=True):
        meanings |= earlier  # A coding that a run scored may hold a code that the study has since dropped.
    meanings |= scope.meanings
    for start in range(0, len(cases), AT_ONCE):
        some = cases[start : start + AT_ONCE]
        wanted = [each.version_id for case in some for each in case.human.values()]
        wanted += [
            pk for case in some for each in case.model.values() for pk in (each.version_id, each.scored_id) if pk
        ]
        found = CodingVersion.objects.filter(pk__in=wanted).values_list("pk", "rows")
        stored = {pk: list(map(Interval._make, rows)) for pk, rows in found}
        for case in some:
            codings = {(who, HUMAN): in_meanings(stored[each.version_id], meanings) for who, each in case.human.items()}
            for person, model in case.model.items():
                codings[person, MODEL] = moved(stored[model.version_id], model.moved_ms)
                if model.scored_id:
                    scored = after_first(in_meanings(stored[model.scored_id], meanings), 1000 * model.adapt_s)
                    codings[person, SCORED_HUMAN] = only(scored, stored[model.version_id])
                    codings[person, SCORED_MODEL] = only(stored[model.version_id], scored)
            yield case, codings


def moved(intervals: list[Interval], by_ms: int) -> list[Interval]:
    return [Interval(max(0, start + by_ms), end + by_ms, code) for start, end, code in intervals if end + by_ms > 0]


def partner_kind(codings: Container[tuple[str, int]], person: str, kind: int) -> tuple[str, int]:
    """Mutual gaze takes the partner's coding of the same kind, or else the other that there is."""
    partner = PEOPLE[person == PEOPLE[0]]
    return (partner, kind) if (partner, kind) in codings or kind > MODEL else (partner, HUMAN + MODEL - kind)


def measure(case: Case, codings: Codings) -> Sheet:
    span = extent(*codings.values(), case.episodes, *([each] for each in case.filmed))
    parts = spans(span, case.episodes)
    values = np.full((len(PEOPLE), len(KINDS), len(parts), len(COLUMNS)), np.nan)
    for (person, kind), intervals in codings.items():
        own = extent(intervals) if kind > MODEL else span
        found = by_episode(intervals, own, case.episodes, codings.get(partner_kind(codings, person, kind), ()))
        rows = [(*each, *part, length_ms(only(intervals, [part]))) for each, part in zip(found, parts, strict=True)]
        values[PEOPLE.index(person), kind] = np.array(rows, float)
    scored = values[:, SCORED_HUMAN:]
    scored[scored[..., CODED] == 0] = np.nan  # An episode that nobody coded is no agreement on its codable share.
    seconds = [
        by_second(codings.get(which, []), part)
        for which in product(PEOPLE, (HUMAN, MODEL))
        for part in parts[1:] or parts
    ]
    return Sheet(visit_id=case.visit_id, values=values.tobytes(), seconds=np.concatenate(seconds).tobytes())


def keys_of(scope: Scope, cases: Sequence[Case]) -> list[str]:
    terms = repr([FORMAT, sorted(scope.meanings.items())])

    def key(case: Case) -> str:
        codings = [[each[who][:4] for who in PEOPLE if who in each] for each in (case.human, case.model)]
        made_from = repr([case.visit_id, list(map(tuple, case.episodes)), case.filmed, codings])
        return hashlib.blake2b((terms + made_from).encode(), digest_size=16).hexdigest()

    return list(map(key, cases))


def kept(scope: Scope, cases: Sequence[Case], column: str) -> list[bytes]:
    keys = keys_of(scope, cases)
    found = dict(Sheet.objects.filter(key__in=keys).values_list("key", column))
    missing = {key: case for key, case in zip(keys, cases, strict=True) if key not in found}
    made = [measure(*each) for each in read_codings(scope, list(missing.values()))] if missing else []
    for key, sheet in zip(missing, made, strict=True):
        sheet.key, found[key] = key, getattr(sheet, column)
    Sheet.objects.bulk_create(made, ignore_conflicts=True, batch_size=200)
    return [found[key] for key in keys]


def values_of(scope: Scope, cases: Sequence[Case]) -> list[Array]:
    """For each: (people, kinds, the whole visit and then its episodes, columns), with NaN where there is none."""
    shape = (len(PEOPLE), len(KINDS), -1, len(COLUMNS))
    return [np.frombuffer(each).reshape(shape) for each in kept(scope, cases, "values")]


def seconds_of(scope: Scope, cases: Sequence[Case]) -> list[Array]:
    """For each: (people, human and model, seconds, at and codable ms), through its episodes or else the whole visit."""
    return [
        np.frombuffer(each, np.uint16).reshape(len(PEOPLE), 2, len(each) // 16, 2)
        for each in kept(scope, cases, "seconds")
    ]
