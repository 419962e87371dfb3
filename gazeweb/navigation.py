"""Template tags that decide what a page offers its reader. They guard nothing: each view does that itself."""

from django.template import Context, Library
from django.urls import reverse
from django.utils.html import format_html

from studies.catalog.models import Recording, Study
from studies.labs.models import Lab, User
from studies.labs.roles import ADMINS, EDITORS, READERS

register = Library()
# For each of a study's tabs, its page in the manual.
HELP = {
    "archive": "importing",
    "models": "models",
    "study_labs": "labs",
    **dict.fromkeys(("board", "reliability", "edit_scheme"), "coding"),
    **dict.fromkeys(("study_measures", "study_timelines", "study_reports", "study_groups"), "results"),
}


@register.simple_tag(takes_context=True)
def tab(context: Context, label: str, view: str, pk: int) -> str:
    url = reverse(view, args=[pk])
    current = "page" if context["request"].path == url else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)


@register.simple_tag(takes_context=True)
def help_link(context: Context) -> str:
    page = HELP.get(context["request"].resolver_match.url_name, "first-study")
    return format_html('<a href="{}">Help with this page</a>', reverse("manual_page", args=[page]))


register.filter("name_for", Recording.name_for)


@register.filter
def reads(user: User, lab: Lab) -> bool:
    return lab.pk in user.lab_ids(READERS)


@register.filter
def edits(user: User, lab: Lab) -> bool:
    return lab.pk in user.lab_ids(EDITORS)


@register.filter
def administers(user: User, lab: Lab) -> bool:
    return lab.pk in user.lab_ids(ADMINS)


@register.filter
def works_in(user: User, study: Study) -> bool:
    return Study.objects.editable_by(user).filter(pk=study.pk).exists()
