"""How views find things: what a user may not see looks missing, and what they may only see is forbidden to change.

The pages and the API both go through here.
"""

from collections.abc import Callable, Collection
from typing import Protocol, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from studies.labs.models import Lab, User

M = TypeVar("M", bound=Model)
M_co = TypeVar("M_co", bound=Model, covariant=True)


class Request(HttpRequest):
    """A request that has passed the sign-in middleware."""

    user: User


class Seen(Protocol[M_co]):
    def visible_to(self, user: User) -> QuerySet[M_co]: ...


class Guarded(Seen[M_co], Protocol[M_co]):
    def editable_by(self, user: User) -> QuerySet[M_co]: ...


def to_see(request: Request, rows: Seen[M], pk: int) -> M:
    return get_object_or_404(rows.visible_to(request.user), pk=pk)


def to_use(request: Request, rows: Seen[M], pk: int, allowed: Callable[[User], QuerySet[M]]) -> M:
    """A row that is among those which `allowed` gives the user."""
    row = to_see(request, rows, pk)
    if not allowed(request.user).filter(pk=pk).exists():
        raise PermissionDenied
    return row


def to_edit(request: Request, rows: Guarded[M], pk: int) -> M:
    return to_use(request, rows, pk, rows.editable_by)


def may_edit(request: Request, rows: Guarded[M], pk: int) -> bool:
    return rows.editable_by(request.user).filter(pk=pk).exists()


def lab_as(request: Request, lab_id: int, roles: Collection[str]) -> Lab:
    return to_use(request, Lab.objects, lab_id, lambda user: Lab.objects.of(user, roles))
