"""How views find things: what a user may not see looks missing, and what they may only see is forbidden to change."""

from typing import Protocol, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from studies.labs.models import User

M = TypeVar("M", bound=Model)
M_co = TypeVar("M_co", bound=Model, covariant=True)


class Request(HttpRequest):
    """A request that has passed the sign-in middleware."""

    user: User


class Guarded(Protocol[M_co]):
    def visible_to(self, user: User) -> QuerySet[M_co]: ...
    def editable_by(self, user: User) -> QuerySet[M_co]: ...


def to_see(request: Request, rows: Guarded[M], pk: int) -> M:
    return get_object_or_404(rows.visible_to(request.user), pk=pk)


def to_edit(request: Request, rows: Guarded[M], pk: int) -> M:
    row = to_see(request, rows, pk)
    if not may_edit(request, rows, pk):
        raise PermissionDenied
    return row


def may_edit(request: Request, rows: Guarded[M], pk: int) -> bool:
    return rows.editable_by(request.user).filter(pk=pk).exists()
