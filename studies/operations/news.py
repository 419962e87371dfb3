"""Mail that a run has ended, or that there is work. It names no family, since mail leaves the site."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from studies.analysis.models import Run
from studies.coding.models import Assignment
from studies.coding.models.codings import BLIND_TASKS
from studies.jobs.models import Job
from studies.labs import mail
from studies.labs.models import User

TRIED_FOR = timedelta(days=1)


def send_news() -> None:
    """What a mail server did not take is tried again for a day."""
    long_ago = timezone.now() - TRIED_FOR
    for run in Run.objects.filter(told=False).exclude(job__status__in=Job.ACTIVE).select_related("job", "started_by"):
        user, one = run.started_by, Run.objects.filter(pk=run.pk)
        fresh = run.job.status != Job.Status.CANCELLED and run.job.ended_at and run.job.ended_at > long_ago
        if user and fresh and one.visible_to(user).exists():
            ending = "has finished" if run.job.status == Job.Status.DONE else "has stopped"
            tell(user, f"your run {ending}", f"{run.description} {ending}.", run.get_absolute_url(), one)
        else:
            one.update(told=True)

    untold, by_coder = Assignment.objects.filter(told=False), defaultdict(list)
    for pk, coder in untold.values_list("pk", "coder"):
        by_coder[coder].append(pk)
    for user in User.objects.filter(pk__in=by_coder):
        theirs = untold.filter(pk__in=by_coder[user.pk])
        unbegun = theirs.given_to(user).open().filter(task__in=BLIND_TASKS, revision=0, created_at__gt=long_ago)
        if count := unbegun.count():
            news = f"You have {count} new visit{'s' * (count > 1)} to code."
            tell(user, "there is work for you", news, reverse("assignments"), theirs)
        else:
            theirs.update(told=True)


def tell(user: User, subject: str, news: str, path: str, rows: QuerySet[Any]) -> None:
    if settings.SENDS_MAIL and user.is_active:
        context = {"news": news, "link": (settings.SITE_URL or settings.SERVED_AT.read_text()) + path}
        if not mail.send(user.email, subject, "operations/news.txt", context):
            return
    rows.update(told=True)
