"""What all operations share."""

from typing import Any, TypeVar

from django.forms import BaseForm
from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination, paginate
from pydantic import ConfigDict

from processing.errors import InputError
from studies.web import problems

F = TypeVar("F", bound=BaseForm)
MOST_ITEMS = 1000


class Pages(LimitOffsetPagination):
    class Input(LimitOffsetPagination.Input):
        offset: int = Field(0, ge=0, le=10**9)


paged = paginate(Pages, max_limit=MOST_ITEMS)


class Given(Schema):
    """What a caller sends. A misspelt name is refused, where it would otherwise fall back on a default."""

    model_config = ConfigDict(extra="forbid", str_max_length=1000)


def checked(form: F) -> F:
    if errors := problems(form):
        raise InputError(" ".join(errors))
    return form


def gives(content_type: str, what: str) -> dict[str, Any]:
    """Describes an answer that is a file."""
    content = {content_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"responses": {200: {"description": what, "content": content}}}
