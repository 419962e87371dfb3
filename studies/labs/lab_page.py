"""A lab's people: the list, roles, invitations and the two-factor rule."""

from allauth.mfa.models import Authenticator
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from processing.errors import InputError
from studies.labs import invitations, members
from studies.labs.access import Request, to_edit, to_see, to_use
from studies.labs.forms import InviteForm, RoleForm
from studies.labs.models import Invitation, Lab, Membership, User
from studies.labs.roles import DESCRIPTIONS
from studies.web import accepted, telling_why


@require_safe
def lab_list(request: Request) -> HttpResponse:
    if len(request.user.places) == 1:
        return redirect(request.user.places[0].lab)
    return render(request, "labs/lab_list.html")


@require_safe
def lab_page(request: Request, lab_id: int) -> HttpResponse:
    lab = to_see(request, Lab.objects, lab_id)
    protected = Authenticator.objects.filter(user=OuterRef("user"), type=Authenticator.Type.TOTP)
    people = Membership.objects.visible_to(request.user).filter(lab=lab).annotate(protected=Exists(protected))
    context = {
        "lab": lab,
        "people": people.select_related("user").order_by("user__name", "pk"),
        "invitations": Invitation.objects.visible_to(request.user).working().filter(lab=lab).order_by("email"),
        "form": InviteForm(),
        "roles": DESCRIPTIONS,
    }
    return render(request, "labs/lab.html", context)


@require_POST
def invite_person(request: Request, lab_id: int) -> HttpResponse:
    lab = to_edit(request, Lab.objects, lab_id)
    if accepted(request, form := InviteForm(request.POST)):
        with telling_why(request):
            if lab.memberships.filter(user__email=form.cleaned_data["email"]).exists():
                raise InputError(f"this person is in {lab} already")
            return invitations.invite(request, Invitation(lab=lab, **form.cleaned_data), lab.get_absolute_url())
    return redirect(lab)


@require_POST
def cancel_invitation(request: Request, invitation_id: int) -> HttpResponse:
    invitation = to_see(request, Invitation.objects, invitation_id)
    invitations.cancel(request, invitation)
    return redirect(invitation.lab)


@login_not_required
def join_lab(request: HttpRequest, secret: str) -> HttpResponse:
    def accept(link: Invitation, user: User, form: object) -> str:
        members.admit(user, link.lab, link.role, f"invited by {link.invited_by.email}")
        messages.success(request, f"Welcome to {link.lab}.")
        return "/"

    return invitations.use_link(request, Invitation.objects.opened_by(secret).first(), accept)


@require_POST
def change_role(request: Request, membership_id: int) -> HttpResponse:
    membership = to_edit(request, Membership.objects, membership_id)
    if accepted(request, form := RoleForm(request.POST)):
        with telling_why(request):
            members.change_role(membership, form.cleaned_data["role"], request.user)
            messages.success(request, f"The role of {membership.user} is now {form.cleaned_data['role']}.")
    return redirect(membership.lab)


def remove_member(request: Request, membership_id: int) -> HttpResponse:
    membership = to_use(request, Membership.objects, membership_id, Membership.objects.endable_by)
    if request.method != "POST":
        return render(request, "labs/remove_member.html", {"membership": membership, "lab": membership.lab})
    with telling_why(request):
        members.remove_member(membership, request.user)
        messages.success(request, f"{membership.user} is no longer in {membership.lab}.")
        if membership.user == request.user:
            return redirect("studies")
    return redirect(membership.lab)


@require_POST
def require_two_factor(request: Request, lab_id: int) -> HttpResponse:
    lab = to_edit(request, Lab.objects, lab_id)
    with telling_why(request):
        members.require_two_factor(lab, "required" in request.POST, request.user)
    return redirect(lab)
