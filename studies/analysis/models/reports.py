from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q

from studies.analysis.models.runs import Run
from studies.catalog.models import ANALYSABLE, Dyad, Study, Visit
from studies.coding.models.codings import blind_work
from studies.jobs.models import Job
from studies.labs.models import User


class Rules(models.Model):
    """Which visits a study's summaries leave out."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="rules")
    least_codable_percent = models.PositiveSmallIntegerField(default=0)  # in each episode, or else in the whole visit
    youngest_days = models.PositiveIntegerField(null=True, blank=True)
    oldest_days = models.PositiveIntegerField(null=True, blank=True)
    every_episode = models.BooleanField(default=False)
    without_cautions = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"The exclusion rules of {self.study}"

    @classmethod
    def of(cls, study: Study) -> "Rules":
        return cls.objects.filter(study=study).first() or cls(study=study)


class Sheet(models.Model):
    """A visit's measures, kept so that a page need not read every coding. It can always be made again."""

    visit = models.ForeignKey(Visit, models.CASCADE, related_name="+")
    key = models.CharField(max_length=32, unique=True)  # a hash of all that it was made from
    values = models.BinaryField()
    seconds = models.BinaryField()

    def __str__(self) -> str:
        return f"The measures of {self.visit}"


class ReportQuerySet(models.QuerySet["Report"]):
    def released(self) -> Self:
        """Those in which everyone still consents. A report cannot leave someone out, so it is withheld whole."""
        lapsed = Dyad.objects.filter(reports=OuterRef("pk")).exclude(consent__in=ANALYSABLE)
        return self.filter(~Exists(lapsed)).exclude(study=None, run__in=Run.objects.outdated())

    def visible_to(self, user: User) -> Self:
        blind = Exists(blind_work(user).filter(visit__study=OuterRef("study")))
        seen = Q(study__in=Study.objects.visible_to(user)) | Q(run__in=Run.objects.visible_to(user))
        return self.released().filter(seen, ~blind)


class Report(models.Model):
    """What was written about a study or a run: a zip that holds the PDF, the workbook, the tables and the codings."""

    study = models.ForeignKey(Study, models.PROTECT, null=True, related_name="reports")  # None for a run of angles
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="reports")
    source = models.CharField(max_length=10, default="best")  # whose codings its summaries come from
    inputs = models.CharField(max_length=64, blank=True)  # a hash of all that it was made from
    dyads = models.ManyToManyField(Dyad, related_name="reports")
    file = models.FileField(max_length=200, blank=True)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    made_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = ReportQuerySet.as_manager()

    class Meta:
        ordering = ("-pk",)

    def __str__(self) -> str:
        return f"A report on {self.run.description if self.run else self.study}"

    @property
    def prefix(self) -> str:
        return f"reports/{self.pk}"
