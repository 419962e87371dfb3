from pathlib import Path
from typing import Self
from uuid import uuid4

from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from studies.catalog.files import local
from studies.catalog.models.binning import BinQuerySet
from studies.catalog.models.visits import PartOfVisit, Person, Visit
from studies.jobs.models import Job
from studies.labs import audit
from studies.labs.models import Action, User
from studies.labs.roles import EDITORS


class RecordingQuerySet(BinQuerySet["Recording"]):
    def visible_to(self, user: User) -> Self:
        """A recording is its pictures, so to see one is to watch it. A deleted one is for its own lab alone."""
        offered = Q(binned_at=None) | Q(visit__dyad__lab__in=user.lab_ids())
        return self.filter(offered, visit__in=Visit.objects.watchable_by(user))

    def editable_by(self, user: User) -> Self:
        return self.filter(visit__in=Visit.objects.editable_by(user))

    def downloadable_by(self, user: User) -> Self:
        return self.filter(visit__in=Visit.objects.owned_by(user, EDITORS))

    deletable_by = downloadable_by


class Recording(PartOfVisit):
    """One camera's video of a visit. The video never changes: another video is another recording."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="recordings")
    person = models.CharField(max_length=10, choices=Person, default=Person.INFANT)
    file_name = models.CharField(max_length=255)  # as the user had it; only ever shown, never opened
    video = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64, blank=True)
    fingerprint = models.CharField(max_length=64, blank=True)
    camera = models.CharField(max_length=40, blank=True)  # what the lab calls it
    offset_ms = models.IntegerField(default=0)  # the visit's time at the video's first frame
    offset_chosen = models.BooleanField(
        default=False
    )  # by a person or a manifest, so that the sound does not change it
    sound_with = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    sound_offset_ms = models.IntegerField(null=True)  # that video's time at this one's first frame
    sound_confidence = models.FloatField(null=True)
    region = models.CharField(max_length=80, blank=True)
    pointer = models.JSONField(null=True, blank=True)
    face = models.JSONField(null=True, blank=True)  # where the tracker mostly found it, in fractions of the picture
    neutral_ms = models.IntegerField(null=True, blank=True)  # on the visit's clock
    manifest_values = models.JSONField(null=True, blank=True)  # what the last import said
    from_folder = models.BooleanField(default=False)  # Then `analyze` deletes it when it leaves the manifest.

    playback = models.FileField(max_length=200, blank=True)
    playback_job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    frame_times = models.FileField(max_length=200, blank=True)
    note = models.TextField(blank=True)  # such as that the file is cut short
    duration_ms = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RecordingQuerySet.as_manager()

    class Meta:
        ordering = ("person", "pk")

    def __str__(self) -> str:
        return f"Video {self.pk}"

    def get_absolute_url(self) -> str:
        return f"{reverse('visit', args=[self.visit_id])}?recording={self.pk}"

    def name_for(self, user: User) -> str:
        """A file's name may hold a child's name or birth date, so it stays within the family's lab."""
        return self.file_name if self.visit.dyad.lab_id in user.lab_ids() else str(self)

    @property
    def description(self) -> str:
        return f"{self}, of the {self.person} in visit {self.visit.label} of {self.visit.study}"

    def twins(self) -> RecordingQuerySet:
        """This one, and any that follows someone else in the same video."""
        return Recording.objects.filter(visit=self.visit_id, video=self.video.name)

    def first_camera(self) -> "Recording | None":
        """The visit's first video, which the others are lined up with. None if that is this one."""
        first = Recording.objects.in_use().filter(visit=self.visit_id).order_by("pk").first()
        return first if first and first.video.name != self.video.name else None

    def set_offset(self, offset_ms: int) -> None:
        """A chosen neutral stays on its frame."""
        neutral_ms = F("neutral_ms") + offset_ms - F("offset_ms")
        self.twins().update(offset_ms=offset_ms, offset_chosen=True, neutral_ms=neutral_ms)

    def watched_by(self, user: User) -> None:
        audit.once_a_sitting(self.visit.dyad, Action.WATCH, user, self.description)

    @property
    def owner(self) -> str:
        """The owner key of the jobs that work on it."""
        return f"recording:{self.pk}"


class Transfer(models.Model):
    """A file on its way in. The length of its part file is how far it has come."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    size = models.PositiveBigIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def prefix(self) -> str:
        raise NotImplementedError

    @property
    def stored(self) -> bool:
        raise NotImplementedError

    @property
    def part(self) -> Path:
        return local(f"{self.prefix}/upload-{self.pk}")

    @property
    def received(self) -> int:
        if self.stored:
            return self.size
        return self.part.stat().st_size if self.part.exists() else 0


class Upload(Transfer):
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="uploads")
    person = models.CharField(max_length=10, choices=Person)
    file_name = models.CharField(max_length=255)
    recording = models.ForeignKey(Recording, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.file_name

    @property
    def prefix(self) -> str:
        return self.visit.dyad.prefix

    @property
    def stored(self) -> bool:
        return self.recording_id is not None
