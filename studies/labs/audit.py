"""Write to the audit trail. An event goes to the lab whose people or families it concerns."""

from collections.abc import Iterable
from contextvars import ContextVar
from datetime import timedelta
from typing import Protocol

from django.utils import timezone

from studies.labs.models import Action, Event, User

ONE_SITTING = timedelta(minutes=15)
origin: ContextVar[str] = ContextVar("origin", default="")  # how the request under way came in


class Subject(Protocol):
    """A dyad, or a person in a calibration set."""

    @property
    def lab_id(self) -> int: ...
    @property
    def key(self) -> str: ...


def event(lab_id: int, action: Action, by: User | None, subject: object = "", detail: str = "") -> Event:
    made = Event(lab_id=lab_id, action=action, subject=str(subject), detail=detail, origin=origin.get())
    if by:
        made.name, made.email, made.labs = by.name, by.email, ", ".join(place.lab.name for place in by.places)
    return made


def in_lab(lab_id: int, action: Action, by: User | None, subject: object = "", detail: str = "") -> None:
    event(lab_id, action, by, subject, detail).save()


def of_account(user: User, action: Action, detail: str = "", *, by_them: bool = True) -> None:
    """Each of the user's labs is told."""
    by, subject = (user, "") if by_them else (None, user.email)
    Event.objects.bulk_create(event(place.lab_id, action, by, subject, detail) for place in user.places)


def about(subjects: Iterable[Subject], action: Action, by: User | None, detail: str) -> None:
    events = []
    for subject in subjects:
        events.append(event(subject.lab_id, action, by, subject, detail))
        events[-1].subject_key = subject.key
    Event.objects.bulk_create(events)


def once_a_sitting(subject: Subject, action: Action, by: User, detail: str) -> None:
    """For what takes many requests, as playing a video does."""
    same = Event.objects.filter(lab=subject.lab_id, subject_key=subject.key, action=action, email=by.email)
    if not same.filter(detail=detail, origin=origin.get(), at__gt=timezone.now() - ONE_SITTING).exists():
        about([subject], action, by, detail)


def downloaded(lab_ids: Iterable[int], by: User, detail: str) -> None:
    """For a file that holds figures from several labs' families. Each lab is told."""
    Event.objects.bulk_create(event(lab_id, Action.DOWNLOAD, by, detail=detail) for lab_id in lab_ids)
