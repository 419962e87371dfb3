"""The pages of measures and of timelines, for a study and for a run alike."""

from collections.abc import Callable
from functools import partial

from django import forms
from django.contrib import messages
from django.core.paginator import Page
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST, require_safe

from studies.analysis.cases import Scope
from studies.analysis.models import Rules, Run
from studies.catalog.models import Person, Study
from studies.coding.models.codings import blind_visits
from studies.labs import audit
from studies.labs.access import Request, to_use
from studies.reports.drawing import Picture, Spec, offer
from studies.reports.looking import charts, tables
from studies.reports.looking.findings import SOURCES, Findings, Sample
from studies.reports.looking.listings import LISTINGS
from studies.reports.looking.terms import NAMES, TERMS
from studies.reports.looking.timelines import timelines
from studies.reports.results import Results
from studies.reports.scopes import scope_context, scope_of
from studies.web import accepted, chosen, download, page_of

TIMELINES_A_PAGE, VISITS_A_PAGE, MOST_LEFT_OUT, MOST_RUNS = 20, 25, 30, 3


class RulesForm(forms.ModelForm):
    least_codable_percent = forms.IntegerField(label="Least codable, %", min_value=0, max_value=100)

    class Meta:
        model = Rules
        fields = ("least_codable_percent", "youngest_days", "oldest_days", "every_episode", "without_cautions")
        labels = {"youngest_days": "Youngest, days", "oldest_days": "Oldest, days"}  # noqa: RUF012

    def clean(self) -> None:
        youngest, oldest = self.cleaned_data.get("youngest_days"), self.cleaned_data.get("oldest_days")
        if youngest is not None and oldest is not None and youngest > oldest:
            raise forms.ValidationError("The youngest age is above the oldest, which would leave everyone out.")


class Asked:
    """What the address asks to be shown."""

    def __init__(self, request: Request, scope: Scope) -> None:
        self.sample = Sample(scope, request.user, chosen(request, "source", SOURCES))
        self.findings = Findings(self.sample, chosen(request, "person", Person.values))
        self.by = chosen(request, "by", self.sample.groupings)
        self.measure = chosen(request, "measure", NAMES)
        self.place = self.sample.episodes.index(chosen(request, "episode", self.sample.episodes))


CHARTS: dict[str, Callable[[Asked], Spec]] = {
    "means": lambda asked: charts.means_chart(asked.findings, asked.by, asked.measure),
    "course": lambda asked: charts.course_chart(asked.findings, asked.by),
    "bland-altman": lambda asked: charts.bland_altman_chart(asked.findings, asked.place, asked.measure),
}


def record_download(request: Request, scope: Scope, what: str) -> None:
    told = set(scope.released.order_by().values_list("dyad__lab", flat=True).distinct())
    audit.downloaded(told, request.user, f"{what} of {scope}")


@require_safe
def measures_page(request: Request, **where: int) -> HttpResponse:
    scope = scope_of(request, **where)
    asked = Asked(request, scope)
    sample, findings = asked.sample, asked.findings
    page = page_of(request, range(len(findings.cases)), VISITS_A_PAGE)
    runs = {case.model[findings.person].run_id for case in findings.by_model}
    context = {
        "asked": asked,
        "findings": findings,
        "term": TERMS[asked.measure],
        "terms": TERMS,
        "people": Person.choices,
        "sources": SOURCES.items(),
        "measures": [(name, term.label) for name, term in TERMS.items()],
        "episodes": list(zip(sample.episodes, tables.episode_labels(findings), strict=True)),
        "episode_label": tables.episode_labels(findings)[asked.place],
        "runs": [(run, Results(run).group(findings.person)) for run in Run.objects.filter(pk__in=runs)[:MOST_RUNS]],
        "overview": tables.overview_table(findings),
        "levels": tables.levels_table(findings, asked.by, asked.measure) if asked.by else None,
        "concordance": tables.concordance_table(findings, asked.place),
        "flow": tables.flow_table(findings),
        "left_out": tables.left_out_table(findings, MOST_LEFT_OUT),
        "page": page,
        "visits": tables.visits_table(findings, asked.place, page),
        "files": {name: description for name, (_, description) in LISTINGS.items()},
    }
    if Study.objects.designed_by(request.user).filter(pk=scope.study.pk).exists():
        context["rules_form"] = RulesForm(instance=sample.rules)
    return render(request, "reports/looking/measures.html", scope_context(request, scope) | context)


@require_safe
def measures_chart(request: Request, chart: str, form: str, **where: int) -> HttpResponse:
    scope = scope_of(request, **where)
    if chart == "timelines":
        picture = shown_timelines(request, scope)[1]
    elif chart in CHARTS:
        picture = Picture.of(CHARTS[chart](Asked(request, scope)))
    else:
        raise Http404
    return offer(picture, chart, form, partial(record_download, request, scope, "A chart"))


@require_safe
def measures_table(request: Request, table: str, **where: int) -> HttpResponse:
    scope = scope_of(request, **where)
    if table not in LISTINGS:
        raise Http404
    record_download(request, scope, table)
    return download(LISTINGS[table][0](Sample(scope, request.user, chosen(request, "source", SOURCES))).csv(), table)


@require_POST
def set_rules(request: Request, study_id: int) -> HttpResponse:
    study = to_use(request, Study.objects, study_id, Study.objects.designed_by)
    if accepted(request, form := RulesForm(request.POST)):
        Rules.objects.update_or_create(study=study, defaults=form.cleaned_data)
        messages.success(request, "The rules are saved. They hold for every summary of this study and its runs.")
    return redirect("study_measures", study_id)


def shown_timelines(request: Request, scope: Scope) -> tuple[Page, Picture]:
    visits = scope.released.exclude(pk__in=blind_visits(request.user))
    page = page_of(request, visits.values_list("pk", flat=True), TIMELINES_A_PAGE)
    return page, timelines(scope, scope.cases(among=list(page)), chosen(request, "person", Person.values))


@require_safe
def timelines_page(request: Request, **where: int) -> HttpResponse:
    scope = scope_of(request, **where)
    page, picture = shown_timelines(request, scope)
    context = {"page": page, "svg": mark_safe(picture.svg()), "people": Person.choices}
    return render(request, "reports/looking/timelines.html", scope_context(request, scope) | context)
