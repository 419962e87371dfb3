from pathlib import Path
from typing import Self
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from studies.jobs.models import Job
from studies.labs.models import EDITORS, Lab, User


class Person(models.TextChoices):
    INFANT = "infant"
    PARENT = "parent"


class Consent(models.TextChoices):
    PENDING = "pending", "Pending: only your lab sees it, and it enters no run"
    ANALYSIS = "analysis", "Analysis: it enters runs; other labs see numbers, never video"
    SHARED = "shared", "Shared: the study's other labs may also watch it"
    WITHDRAWN = "withdrawn", "Withdrawn: nobody sees it"


ANALYSABLE = (Consent.ANALYSIS, Consent.SHARED)


class StudyQuerySet(models.QuerySet["Study"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(pk__in=Lab.objects.of(user).values("studies"))

    def editable_by(self, user: User) -> Self:
        return self.filter(pk__in=Lab.objects.of(user, EDITORS).values("studies"))


class Study(models.Model):
    name = models.CharField(max_length=200)
    owner = models.ForeignKey(Lab, models.PROTECT, related_name="owned_studies")
    labs = models.ManyToManyField(Lab, related_name="studies")  # the owner too
    synthetic = models.BooleanField(default=False)
    folder = models.TextField(blank=True)  # that `analyze` imports it from
    created_at = models.DateTimeField(auto_now_add=True)

    objects = StudyQuerySet.as_manager()

    class Meta:
        ordering = ("-pk",)
        constraints = (models.UniqueConstraint(fields=("folder",), condition=~Q(folder=""), name="one_study_a_folder"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    @classmethod
    def found(cls, name: str, owner: Lab, *, synthetic: bool = False, folder: str = "") -> "Study":
        study = cls.objects.create(name=name, owner=owner, synthetic=synthetic, folder=folder)
        study.labs.add(owner)
        return study


class DyadQuerySet(models.QuerySet["Dyad"]):
    def find(self, lab: Lab, pseudonym: str) -> "Dyad | None":
        """Letter case never makes a second dyad, whose visits could then be learnt from to score the first."""
        return self.filter(lab=lab, folded=pseudonym.casefold()).first()

    def add(self, lab: Lab, pseudonym: str) -> "Dyad":
        return self.get_or_create(lab=lab, folded=pseudonym.casefold(), defaults={"pseudonym": pseudonym})[0]


class Dyad(models.Model):
    lab = models.ForeignKey(Lab, models.PROTECT, related_name="dyads")
    pseudonym = models.CharField(max_length=60)
    folded = models.CharField(max_length=180)  # the pseudonym without letter case
    consent = models.CharField(max_length=10, choices=Consent, default=Consent.PENDING)

    objects = DyadQuerySet.as_manager()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("lab", "folded"), name="unique_pseudonym_in_lab"),)

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def prefix(self) -> str:
        """All files that derive from this dyad are stored under here."""
        return f"dyads/{self.pk}"

    def record_consent(self, level: str, by: User | None, *, from_manifest: bool = False) -> None:
        self.consent_history.create(level=level, recorded_by=by, from_manifest=from_manifest)
        self.consent = level
        self.save(update_fields=["consent"])


class ConsentRecord(models.Model):
    dyad = models.ForeignKey(Dyad, models.CASCADE, related_name="consent_history")
    level = models.CharField(max_length=10, choices=Consent)
    recorded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    from_manifest = models.BooleanField(default=False)
    recorded_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"{self.dyad}: {self.level}"


class VisitQuerySet(models.QuerySet["Visit"]):
    """The rules of consent. Whatever belongs to a visit is reached through one of these."""

    def visible_to(self, user: User) -> Self:
        """Names, codings and numbers."""
        return self._own_or_released(user, ANALYSABLE)

    def watchable_by(self, user: User) -> Self:
        """Pictures and sound, which thumbnails, meshes and eye patches count as."""
        return self._own_or_released(user, (Consent.SHARED,))

    def editable_by(self, user: User) -> Self:
        return self.filter(dyad__lab__in=Lab.objects.of(user, EDITORS)).exclude(dyad__consent=Consent.WITHDRAWN)

    def _own_or_released(self, user: User, levels: tuple[Consent, ...]) -> Self:
        released = Q(dyad__consent__in=levels, study__in=Study.objects.visible_to(user))
        return self.filter(Q(dyad__lab__in=Lab.objects.of(user)) | released).exclude(dyad__consent=Consent.WITHDRAWN)

    def add(self, study: Study, dyad: Dyad, label: str) -> "Visit":
        return self.get_or_create(study=study, dyad=dyad, label__iexact=label, defaults={"label": label})[0]


class Visit(models.Model):
    study = models.ForeignKey(Study, models.PROTECT, related_name="visits")
    dyad = models.ForeignKey(Dyad, models.CASCADE, related_name="visits")
    label = models.CharField(max_length=40, default="1")

    objects = VisitQuerySet.as_manager()

    class Meta:
        ordering = ("dyad__lab__name", "dyad__folded", "label")
        constraints = (models.UniqueConstraint("study", "dyad", Lower("label"), name="unique_visit_of_dyad"),)

    def __str__(self) -> str:
        return f"{self.dyad}, visit {self.label}"

    def get_absolute_url(self) -> str:
        return reverse("visit", args=[self.pk])


class Episode(models.Model):
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="episodes")
    name = models.CharField(max_length=60)
    onset_ms = models.PositiveIntegerField()
    offset_ms = models.PositiveIntegerField()

    class Meta:
        ordering = ("onset_ms",)
        constraints = (models.CheckConstraint(condition=Q(offset_ms__gt=models.F("onset_ms")), name="episode_lasts"),)

    def __str__(self) -> str:
        return self.name


class PartOfVisit(models.Model):
    """Something that a user can set aside, so that runs pass it over. It is kept, and can be brought back."""

    set_aside_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True

    def set_aside(self) -> None:
        self.set_aside_at = timezone.now()
        self.save(update_fields=["set_aside_at"])

    def bring_back(self) -> None:
        self.set_aside_at = None
        self.save(update_fields=["set_aside_at"])


class RecordingQuerySet(models.QuerySet["Recording"]):
    def in_use(self) -> Self:
        return self.filter(set_aside_at=None)

    def visible_to(self, user: User) -> Self:
        """A recording is its pictures, so to see one is to watch it."""
        return self.filter(visit__in=Visit.objects.watchable_by(user))

    def editable_by(self, user: User) -> Self:
        return self.filter(visit__in=Visit.objects.editable_by(user))


class Recording(PartOfVisit):
    """One camera's video of a visit. The video never changes: another video is another recording."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="recordings")
    person = models.CharField(max_length=10, choices=Person, default=Person.INFANT)
    file_name = models.CharField(max_length=255)  # as the user had it; only ever shown, never opened
    video = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64, blank=True)
    offset_ms = models.IntegerField(default=0)  # the visit's time at the video's first frame
    region = models.CharField(max_length=80, blank=True)
    pointer = models.JSONField(null=True, blank=True)
    neutral_ms = models.IntegerField(null=True, blank=True)  # on the visit's clock
    manifest_values = models.JSONField(null=True, blank=True)  # what the last import said, if it came from a folder

    playback = models.FileField(max_length=200, blank=True)
    playback_job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    duration_ms = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RecordingQuerySet.as_manager()

    class Meta:
        ordering = ("person", "pk")

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return f"{reverse('visit', args=[self.visit_id])}?recording={self.pk}"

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
        return Path(settings.MEDIA_ROOT, self.prefix, f"upload-{self.pk}")

    @property
    def received(self) -> int:
        if self.stored:
            return self.size
        return self.part.stat().st_size if self.part.exists() else 0


class Upload(Transfer):
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="uploads")
    person = models.CharField(max_length=10, choices=Person)
    file_name = models.CharField(max_length=255)
    recording = models.OneToOneField(Recording, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.file_name

    @property
    def prefix(self) -> str:
        return self.visit.dyad.prefix

    @property
    def stored(self) -> bool:
        return self.recording_id is not None
