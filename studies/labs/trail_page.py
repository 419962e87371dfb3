"""The audit trail, for a lab's admins to filter and export."""

from collections.abc import Iterator
from datetime import UTC, datetime, time
from itertools import islice

from django import forms
from django.db.models import Q, QuerySet
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from processing.tables import write_table
from studies.labs import audit
from studies.labs.access import Request, to_edit
from studies.labs.models import Action, Event, Lab
from studies.web import page_of, problems

COLUMNS = ("at", "name", "email", "labs", "action", "subject", "detail", "origin")
ROWS_AT_ONCE = 2000


class TrailFilter(forms.Form):
    who = forms.CharField(
        max_length=254, required=False, widget=forms.TextInput({"placeholder": "Name, address or lab"})
    )
    action = forms.ChoiceField(label="What", choices=[("", "Anything"), *Action.choices], required=False)
    subject = forms.CharField(label="Dyad or person", max_length=400, required=False)
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def events(self, lab: Lab) -> QuerySet[Event]:
        if not self.is_valid():
            return Event.objects.none()
        given, events = self.cleaned_data, lab.events.all()
        if who := given["who"]:
            events = events.filter(Q(name__icontains=who) | Q(email__icontains=who) | Q(labs__icontains=who))
        if given["action"]:
            events = events.filter(action=given["action"])
        if subject := given["subject"]:
            events = events.filter(Q(subject__iexact=subject) | Q(subject_key=f"dyad:{subject.casefold()}"))
        if given["since"]:
            events = events.filter(at__gte=datetime.combine(given["since"], time.min, UTC))
        if given["until"]:
            events = events.filter(at__lte=datetime.combine(given["until"], time.max, UTC))
        return events


@require_safe
def trail_page(request: Request, lab_id: int) -> HttpResponse:
    lab, form = to_edit(request, Lab.objects, lab_id), TrailFilter(request.GET)
    return render(request, "labs/trail.html", {"lab": lab, "form": form, "page": page_of(request, form.events(lab))})


@require_safe
def trail_table(request: Request, lab_id: int) -> HttpResponseBase:
    lab, form = to_edit(request, Lab.objects, lab_id), TrailFilter(request.GET)
    if errors := problems(form):
        return HttpResponse("\n".join(errors), content_type="text/plain; charset=utf-8", status=400)
    audit.in_lab(lab.pk, Action.DOWNLOAD, request.user, lab, "The audit trail")
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename="audit-trail.csv")}
    return StreamingHttpResponse(pieces(form.events(lab)), content_type="text/csv; charset=utf-8", headers=headers)


def pieces(events: QuerySet[Event]) -> Iterator[bytes]:
    """Oldest first. A trail only grows, so it is never held whole."""
    rows = events.order_by("pk").values_list(*COLUMNS).iterator(ROWS_AT_ONCE)
    yield write_table(["time_utc", *COLUMNS[1:]], [], "utf-8-sig")
    while some := list(islice(rows, ROWS_AT_ONCE)):
        yield write_table(None, ((f"{at:%Y-%m-%d %H:%M:%S}", *rest) for at, *rest in some), "utf-8")
