"""What has changed in a study since one of its runs took its inputs."""

from django.db.models import BigIntegerField, Exists, F, OuterRef, Q, Subquery, Value
from django.db.models.functions import Coalesce

from processing.wording import counted
from studies.analysis.cases import Scope
from studies.analysis.models import Run, Track
from studies.analysis.tracks import track_settings
from studies.catalog.models import Recording
from studies.coding.models import REFERENCE_ROLES, CodingVersion, Scheme

NONE = Value(0, BigIntegerField())


def changes_since(run: Run) -> list[str]:
    """As phrases. A change of consent is told by `Run.outdated`."""
    assert run.study
    entries = run.entries.taking_part()
    references = CodingVersion.objects.filter(
        coding__visit=OuterRef("visit"),
        coding__person=OuterRef("person"),
        coding__role__in=REFERENCE_ROLES,
        coding__binned_at=None,
    ).order_by("coding__role", "-number")
    recoded = entries.alias(now=Coalesce(Subquery(references.values("pk")[:1]), NONE))
    deleted = Q(visit__binned_at__isnull=False) | Q(track__recording__binned_at__isnull=False)
    other_tracks = Track.objects.filter(recording=OuterRef("track__recording")).exclude(pk=OuterRef("track"))
    retracked = Track.objects.filter(pk__in=entries.filter(Exists(other_tracks)).values("track"))
    followed = [t.pk for t in retracked.select_related("recording") if t.settings != track_settings(t.recording)]
    neutrals = entries.alias(then=Coalesce("neutral_ms", -1), now=Coalesce("track__recording__neutral_ms", -1))
    adjusted = ~Q(offset_ms=F("track__recording__offset_ms")) | ~Q(then=F("now")) | Q(track__in=followed)
    videos = Recording.objects.in_use().filter(visit__in=Scope(run.study).released)
    taken = run.entries.exclude(track=None).values("track__recording")
    counts = {
        ("coding", "added, changed or deleted"): recoded.exclude(now=Coalesce("human", NONE)).count(),
        ("video", "added"): videos.exclude(pk__in=taken).count() if run.learns else 0,
        ("video", "deleted"): entries.filter(deleted).count(),
        ("video", "given another offset, neutral or face to follow"): neutrals.filter(adjusted).count(),
    }
    found = [f"{counted(n, noun)} {'was' if n == 1 else 'were'} {how}" for (noun, how), n in counts.items() if n]
    meanings = Scheme.meanings_in(run.study)
    if any(meanings.get(code, meaning) != meaning for code, meaning in run.meanings.items()):
        found.append("a code now counts as something else")
    return found
