"""The labs of a study: inviting one, joining, and parting."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Prefetch, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from processing.names import folded, tidy
from studies.catalog.models import LabInvitation, Study, Visit
from studies.labs import audit, invitations
from studies.labs.access import Request, to_see, to_use
from studies.labs.forms import AddressField
from studies.labs.members import admit
from studies.labs.models import Action, Lab, Membership, User
from studies.labs.models.people import COMMAND_LAB
from studies.labs.roles import ADMINS, Role
from studies.web import accepted, telling_why


class InviteLabForm(forms.Form):
    email = AddressField(label="Email of someone who can speak for that lab")


class WhichLabForm(forms.Form):
    lab = forms.ModelChoiceField(Lab.objects.none(), label="Which lab joins", empty_label="A new lab", required=False)
    lab_name = forms.CharField(label="Your lab's name", max_length=120, required=False)

    def __init__(self, link: LabInvitation, user: User | None, data: Any) -> None:
        super().__init__(data)
        labs = Lab.objects.editable_by(user).exclude(studies=link.study) if user else Lab.objects.none()
        if labs:
            self.fields["lab"].queryset, self.fields["lab"].initial = labs, labs[0]  # type: ignore[attr-defined]
            self.fields["lab_name"].label = "Its name, if it is a new lab"
        else:
            del self.fields["lab"]

    def clean_lab_name(self) -> str:
        name = tidy(self.cleaned_data["lab_name"])
        if bool(name) == bool(self.cleaned_data.get("lab")):
            raise forms.ValidationError("Choose a lab or name a new one, not both." if name else "Give the lab's name.")
        if name and (Lab.objects.find(name) or folded(name) == folded(COMMAND_LAB)):
            raise forms.ValidationError(
                "A lab of that name exists here. If it is yours, its admin must accept; if not, choose another name."
            )
        return name


def tell_labs(study: Study, lab: Lab, by: User | None, what: str) -> None:
    """Every lab in the study is told, because who may see its families changes."""
    for lab_id in {lab.pk, *study.labs.values_list("pk", flat=True)}:
        audit.in_lab(lab_id, Action.PARTNER, by, lab, f"{what} the study “{study}”")


@transaction.atomic
def add_lab(study: Study, lab: Lab, by: User | None) -> None:
    if not study.labs.filter(pk=lab.pk).exists():
        study.labs.add(lab)
        study.former_labs.remove(lab)
        tell_labs(study, lab, by, "Joined")


@transaction.atomic
def part_with(study: Study, lab: Lab, by: User) -> None:
    study.labs.remove(lab)
    study.former_labs.add(lab)
    study.invitations.filter(email__in=lab.memberships.values("user__email")).delete()
    tell_labs(study, lab, by, "Is no longer in")


@require_safe
def study_labs(request: Request, study_id: int) -> HttpResponse:
    study = to_see(request, Study.objects, study_id)
    seen = Q(dyads__visits__in=Visit.objects.visible_to(request.user).in_use().filter(study=study))
    admins = Prefetch("memberships", Membership.objects.filter(role=Role.ADMIN).select_related("user"), "admins")
    labs = study.labs.annotate(dyad_count=Count("dyads", seen, distinct=True)).prefetch_related(admins)
    context = {
        "study": study,
        "labs": labs.order_by("name"),
        "leads": Study.objects.led_by(request.user).filter(pk=study_id).exists(),
        "invitations": LabInvitation.objects.visible_to(request.user).working().filter(study=study).order_by("email"),
        "form": InviteLabForm(),
    }
    return render(request, "catalog/study_labs.html", context)


@require_POST
def invite_lab(request: Request, study_id: int) -> HttpResponse:
    study, back = to_use(request, Study.objects, study_id, Study.objects.led_by), reverse("study_labs", args=[study_id])
    if accepted(request, form := InviteLabForm(request.POST)):
        with telling_why(request):
            link = LabInvitation(lab=study.owner, study=study, **form.cleaned_data)
            return invitations.invite(request, link, back, study=study)
    return redirect(back)


@require_POST
def cancel_lab_invitation(request: Request, lab_invitation_id: int) -> HttpResponse:
    invitation = to_see(request, LabInvitation.objects, lab_invitation_id)
    invitations.cancel(request, invitation)
    return redirect("study_labs", invitation.study_id)


@login_not_required
def join_study(request: HttpRequest, secret: str) -> HttpResponse:
    def accept(link: LabInvitation, user: User, form: WhichLabForm) -> str:
        lab = form.cleaned_data.get("lab") or Lab.objects.create(name=form.cleaned_data["lab_name"])
        admit(user, lab, Role.ADMIN, f"founding it at the invitation of {link.invited_by.email}")
        add_lab(link.study, lab, user)
        messages.success(request, f"{lab} is now in this study. Invite your colleagues under “Your lab”.")
        return link.study.get_absolute_url()

    link = LabInvitation.objects.opened_by(secret).filter(study__binned_at=None).first()
    return invitations.use_link(request, link, accept, WhichLabForm)


def remove_lab(request: Request, study_id: int, partner_id: int) -> HttpResponse:
    """The study's owner can remove any other lab, and a lab can leave."""
    study = to_see(request, Study.objects, study_id)
    lab = get_object_or_404(study.labs.exclude(pk=study.owner_id), pk=partner_id)
    administered = request.user.lab_ids(ADMINS)
    if lab.pk not in administered and study.owner_id not in administered:
        raise PermissionDenied
    if request.method != "POST":
        return render(request, "catalog/remove_lab.html", {"study": study, "partner": lab})
    part_with(study, lab, request.user)
    messages.success(request, f"{lab} is no longer in {study}.")
    return redirect("study_labs", study_id) if study.owner_id in administered else redirect("studies")
