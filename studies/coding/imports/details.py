"""What a manifest says about a visit or a video. A change made on the site stands until it says something new."""

from collections.abc import Mapping, Sequence
from typing import Any

from processing.errors import InputError
from processing.names import closest
from processing.tables import plain_heading
from studies.catalog.grouping import GroupingForm
from studies.catalog.models import Episode, GroupingField, Recording, Study, Visit
from studies.web import problems


def news(row: Visit | Recording, values: dict[str, Any], unsaid: dict[str, Any]) -> dict[str, Any]:
    before = unsaid | (row.manifest_values or {})
    row.manifest_values = values
    return {name: value for name, value in values.items() if value != before[name]}


def levels_by_key(study: Study, groups: Mapping[str, str], *, may_define: bool) -> dict[str, str]:
    """With `may_define`, a field or a level that the study lacks is added to it."""
    fields = {plain_heading(field.name): field for field in study.grouping_fields.all()} if groups else {}
    found = {}
    for name, level in groups.items():
        field = fields.get(plain_heading(name)) or GroupingField(study=study, name=name)
        if (known := closest(level, {each: each for each in field.levels})) is None:
            if not may_define:
                raise InputError(f"the study has no level {level!r} of {name!r}. {study.owner} can add it")
            if set(level) & set(",;"):
                raise InputError(f"the {name} {level!r} holds a comma or a semicolon")
            form = GroupingForm(field, {"name": field.name, "levels": ", ".join([*field.levels, level])})
            if errors := problems(form):
                raise InputError(f"the {name} {level!r} cannot be added. {' '.join(errors).rstrip('.')}")
            form.save()
        found[field.key] = known or level
    return found


def describe_visit(
    visit: Visit, age_days: int | None, episodes: Sequence[Sequence[Any]] | None, levels: dict[str, str]
) -> None:
    values = {"age_days": age_days, "episodes": [list(each) for each in episodes or ()], "groups": levels}
    changed = news(visit, values, {"age_days": None, "episodes": [], "groups": {}})
    visit.age_days, visit.groups = changed.get("age_days", visit.age_days), visit.groups | changed.get("groups", {})
    visit.save(update_fields=["age_days", "groups", "manifest_values"])
    if "episodes" in changed:
        visit.episodes.all().delete()
        Episode.objects.bulk_create(
            Episode(visit=visit, name=name, onset_ms=onset, offset_ms=offset)
            for onset, offset, name in changed["episodes"]
        )


def describe_video(
    recording: Recording, *, region: str, neutral_ms: int | None, camera: str, offset_ms: int | None
) -> None:
    """An offset of None leaves it to be found from the sound."""
    values = {"region": region, "neutral_ms": neutral_ms, "camera": camera, "offset_ms": offset_ms}
    changed = news(recording, values, {"region": "", "neutral_ms": None, "camera": "", "offset_ms": 0})
    if changed.get("offset_ms", 0) is None:
        del changed["offset_ms"]
    changed |= {"pointer": None} if "region" in changed else {}
    changed |= {"offset_chosen": True} if offset_ms is not None else {}
    for name, value in changed.items():
        setattr(recording, name, value)
    recording.save(update_fields=[*changed, "manifest_values"])
