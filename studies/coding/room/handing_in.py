"""From a finished draft to a coding, a visit's episodes, or a coder's score."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from processing.codings.intervals import Interval, looks, only, without
from processing.codings.manifest import checked_episodes
from processing.codings.reliability import Tally
from processing.errors import InputError
from studies.catalog.models import Episode
from studies.coding.models import Assignment, Coding, CodingRole, Remark, Scheme, Task, save_coding
from studies.coding.models.codings import lock


@transaction.atomic
def hand_in(assignment: Assignment, revision: int) -> list[str]:
    """Returns what the coder should know. Doing it twice does nothing."""
    lock(assignment.visit)
    assignment = Assignment.objects.select_for_update().get(pk=assignment.pk)
    if assignment.submitted_at:
        return []
    if revision != assignment.revision:
        raise InputError("the coding was changed in another window. Look at it again before you hand it in")
    layers, notes = assignment.draft(), []
    intervals = only([Interval(*row) for row in layers["looks"]], [assignment.span])
    if assignment.task == Task.EPISODES:
        set_episodes(assignment, intervals)
    else:
        require_codes(intervals, Scheme.meanings_in(assignment.visit.study))
        notes = score(assignment, intervals) if assignment.task == Task.QUALIFY else store(assignment, intervals)
    if assignment.coding:
        about = {"visit": assignment.visit, "person": assignment.person, "author": assignment.coder}
        Remark.objects.bulk_create(
            Remark(**about, at_ms=at_ms, text=text) for at_ms, _, text in layers.get("comments", ())
        )
    assignment.submitted_at = timezone.now()
    assignment.save(update_fields=["coding", "role", "kappa", "coverage", "submitted_at"])
    return notes


def require_codes(intervals: list[Interval], meanings: dict[str, str]) -> None:
    if not intervals:
        raise InputError("nothing is coded yet")
    if unknown := next((each for each in intervals if each.code not in meanings), None):
        raise InputError(f"the look at {unknown.onset_ms} ms has none of the study's codes")


def set_episodes(assignment: Assignment, intervals: list[Interval]) -> None:
    if not all(0 < len(each.code) <= 60 for each in intervals):
        raise InputError("each episode needs a name")
    visit, episodes = assignment.visit, checked_episodes(looks(intervals))
    visit.episodes.all().delete()
    Episode.objects.bulk_create(
        Episode(visit=visit, name=name, onset_ms=onset, offset_ms=offset) for onset, offset, name in episodes
    )


def score(assignment: Assignment, intervals: list[Interval]) -> list[str]:
    """Its coverage is the share of the reference that was coded, so that leaving out the hard parts does not pass."""
    reference = assignment.sources.get().intervals
    tally = Tally.of(reference, intervals, sorted({each.code for each in (*reference, *intervals)}), 0)
    assignment.kappa = tally.kappa.value
    assignment.coverage = tally.both_ms / sum(each.offset_ms - each.onset_ms for each in reference)
    return []


def store(assignment: Assignment, intervals: list[Interval]) -> list[str]:
    coder, sources = assignment.coder, list(assignment.sources.defer("rows"))
    about: dict[str, Any] = {"independent": assignment.task == Task.CODE and assignment.independent}
    about["assisted"] = assignment.task == Task.REVIEW or any(source.assisted for source in sources)
    if assignment.task == Task.REVISE:
        if not Coding.objects.revisable_by(coder).filter(pk=assignment.coding_id or 0).exists():
            raise InputError("the coding that this revises is in the bin. Restore it first")
        assert assignment.coding
        overtaken = assignment.coding.latest() not in sources
        assignment.coding.add_version(intervals, coder, **about)
        return ["The coding had changed since you began. That version is kept, and yours follows it."] * overtaken

    identity: dict[str, Any] = {
        "person": assignment.person,
        "coder_name": coder.name,
        "coder": coder,
        "lab": assignment.lab,
    }
    own = Coding.objects.in_use().filter(visit=assignment.visit, **identity).exclude(role=CodingRole.CONSENSUS).first()
    if assignment.task != Task.CONSENSUS:  # It takes the place of nothing that has come in since it was asked for.
        taken = Coding(visit=assignment.visit, person=assignment.person, role=assignment.role).rivals().exists()
        assignment.role = own.role if own else CodingRole.RELIABILITY if taken else assignment.role
        if own and (before := own.latest()) and (kept := without(before.intervals, [assignment.span])):
            intervals = sorted(intervals + kept)  # Their spans add up to one coding.
            about = {
                "independent": about["independent"] and before.independent,
                "assisted": about["assisted"] or before.assisted,
            }
    cameras = assignment.visit.recordings.in_use()
    assignment.coding = save_coding(
        assignment.visit, intervals, role=assignment.role, **identity, cameras=cameras, saved_by=coder, **about
    ).coding
    return []
