from django.db import models
from django.utils import timezone

from studies.labs.models.people import Lab


class Action(models.TextChoices):
    SIGN_IN = "sign_in", "Signed in"
    FAILED_SIGN_IN = "failed_sign_in", "Failed to sign in"
    SECURITY = "security", "Security changed"
    INVITATION = "invitation", "Invitation"
    ROLE = "role", "Role changed"
    PARTNER = "partner", "Study's labs changed"
    WATCH = "watch", "Watched"
    DOWNLOAD = "download", "Downloaded"
    UPLOAD = "upload", "Uploaded"
    CONSENT = "consent", "Consent changed"
    CODING = "coding", "Coding changed"
    ASSIGNMENT = "assignment", "Assigned"
    DELETE = "delete", "Deleted"
    RESTORE = "restore", "Restored"
    PURGE = "purge", "Deleted for good"
    ERASE = "erase", "Erased"  # after a withdrawal


class Event(models.Model):
    """A line of a lab's audit trail. It holds text, so that it outlives what it speaks of.

    A trigger in the database refuses to change or delete one.
    """

    lab = models.ForeignKey(Lab, models.PROTECT, related_name="events")
    at = models.DateTimeField(default=timezone.now)
    action = models.CharField(max_length=20, choices=Action)
    name = models.TextField(blank=True)  # of who did it; empty for a command or a job
    email = models.EmailField(blank=True)
    labs = models.TextField(blank=True)  # that they were in then
    origin = models.TextField(blank=True)  # browser or token, and network address
    subject = models.TextField(blank=True)  # a pseudonym, or a member's address
    subject_key = models.CharField(max_length=400, blank=True)
    detail = models.TextField(blank=True)

    class Meta:
        ordering = ("-pk",)
        indexes = (
            models.Index(fields=("lab", "-id"), name="events_of_lab"),
            models.Index(fields=("lab", "action", "-id"), name="events_of_action"),
            models.Index(fields=("lab", "subject_key", "-id"), name="events_of_subject"),
            models.Index(fields=("lab", "email", "-id"), name="events_of_person"),
        )

    def __str__(self) -> str:
        return f"{self.name}: {self.get_action_display()} {self.subject}"
