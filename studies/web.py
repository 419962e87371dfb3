"""What the views of every app share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.http import content_disposition_header
from pydantic import TypeAdapter, ValidationError

from processing.codings.choices import first_fault
from processing.errors import InputError
from processing.wording import sentence

ROWS_A_PAGE = 50
M = TypeVar("M")


def problems(form: BaseForm) -> list[str]:
    """A form's errors as sentences that stand alone."""
    return [
        f"{form[name].label}: {error}" if name in form.fields else str(error)
        for name, errors in form.errors.items()
        for error in errors
    ]


def accepted(request: HttpRequest, form: BaseForm) -> bool:
    """Whether a form is valid. If not, the next page says why."""
    for problem in problems(form):
        messages.error(request, problem)
    return form.is_valid()


@contextmanager
def telling_why(request: HttpRequest) -> Iterator[None]:
    """If what is done in here is refused, the next page says why."""
    try:
        yield
    except InputError as error:
        messages.error(request, sentence(error))


def answering_in_json(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For a view that a page's script calls: a refusal becomes the errors that `forms.js` shows."""

    @wraps(view)
    def answer(*args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(*args, **kwargs)
        except InputError as error:
            return JsonResponse({"errors": [sentence(error)]}, status=400)

    return answer


def read_json(kind: type[M], text: str | bytes) -> M:
    try:
        return TypeAdapter(kind).validate_json(text)
    except ValidationError as error:
        raise InputError(f"the page sent something that cannot be read ({first_fault(error)})") from error


def download(content: bytes, name: str, content_type: str = "text/csv; charset=utf-8") -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=name)
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})


def chosen(request: HttpRequest, name: str, options: Iterable[str]) -> str:
    """The option that the address asks for, or else the first."""
    allowed = list(options)
    return request.GET[name] if request.GET.get(name) in allowed else allowed[0]


def page_of(request: HttpRequest, rows: Any, size: int = ROWS_A_PAGE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))
