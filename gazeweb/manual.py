"""The pages under docs/, served by the site itself so that they match its version and need no internet."""

import re
from functools import cache
from pathlib import Path

import markdown
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe

from studies.web import download

PACKAGED = Path(__file__).with_name("docs")
FOLDER = PACKAGED if PACKAGED.exists() else Path(__file__).parent.with_name("docs")
# In the order of reading.
PAGES = (
    *("filming", "first-study", "importing", "coding", "results", "models", "angles", "labs", "privacy", "methods"),
    *("measurements", "limits", "commands", "api", "notebook", "running", "server", "architecture"),
)


@cache
def typeset(page: str) -> tuple[str, str]:
    """Its title and its HTML."""
    text = (FOLDER / f"{page}.md").read_text("utf-8")
    html = markdown.markdown(text, extensions=["tables", "fenced_code", "toc"])
    html = re.sub(r'href="([\w-]+)\.md', r'href="/manual/\1/', html).replace(
        'href="examples/', 'href="/manual/examples/'
    )
    return text.partition("\n")[0].removeprefix("# "), mark_safe(html.replace("<th></th>", "<td></td>"))


@require_safe
def manual_page(request: HttpRequest, page: str = "first-study") -> HttpResponse:
    if page not in PAGES:
        raise Http404
    title, html = typeset(page)
    contents = [(name, typeset(name)[0], name == page) for name in PAGES]
    return render(request, "manual.html", {"title": title, "html": html, "contents": contents})


@require_safe
def example(request: HttpRequest, example: str) -> HttpResponse:
    if example not in (path.name for path in (FOLDER / "examples").glob("*.*")):
        raise Http404
    return download((FOLDER / "examples" / example).read_bytes(), example, "text/plain; charset=utf-8")
