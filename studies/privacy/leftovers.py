"""Clear away pictures that are stored and no longer needed."""

import time
from datetime import timedelta

from django.core.management import call_command
from django.utils import timezone

from studies.analysis.models import CalibrationSet, CalibrationUpload
from studies.catalog.files import remove_scratch
from studies.catalog.models import LabInvitation, Upload
from studies.jobs.models import Job, Presence
from studies.labs.models import Invitation, Token

ABANDONED_AFTER = timedelta(days=30)
LONGEST_JOB = timedelta(days=3)


def clear_leftovers() -> None:
    drop_bundles()
    long_ago = timezone.now() - ABANDONED_AFTER
    videos = Upload.objects.filter(created_at__lt=long_ago, recording=None)
    sets = CalibrationUpload.objects.filter(created_at__lt=long_ago)
    for upload in (*videos, *sets):
        if not upload.part.exists() or time.time() - upload.part.stat().st_mtime > ABANDONED_AFTER.total_seconds():
            upload.part.unlink(missing_ok=True)
            upload.delete()
    clear_scratch()
    Presence.objects.filter(seen_at__lt=timezone.now() - LONGEST_JOB).delete()
    for keys in (Invitation, LabInvitation, Token):
        keys.objects.filter(expires_at__lt=timezone.now()).delete()
    call_command("clearsessions")


def clear_scratch() -> None:
    for pattern in ("*/*", "calibration/*/*"):
        remove_scratch(pattern, older_than=LONGEST_JOB)


def drop_bundles() -> None:
    """A calibration set's upload, once each person's images have been taken out of it or it has been refused."""
    for calibration in CalibrationSet.objects.exclude(bundle="").exclude(import_job__status__in=Job.ACTIVE):
        calibration.bundle.delete(save=False)
        CalibrationSet.objects.filter(pk=calibration.pk).update(bundle="", listing=[])
