from allauth.account import views as account
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path, re_path

from studies.labs import lab_page, token_page, trail_page
from studies.labs.first_account import first_account


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    return account.password_reset(request) if settings.SENDS_MAIL else render(request, "account/no_mail.html")


accounts = [
    path("first/<slug:token>/", first_account, name="first_account"),
    path("invitation/<slug:secret>/", lab_page.join_lab, name="join_lab"),
    path("login/", account.login, name="account_login"),
    path("logout/", account.logout, name="account_logout"),
    path("inactive/", account.account_inactive, name="account_inactive"),
    path("confirm/", account.reauthenticate, name="account_reauthenticate"),
    path("password/", account.password_change, name="account_change_password"),
    path("reset/", forgot_password, name="account_reset_password"),
    path("reset/sent/", account.password_reset_done, name="account_reset_password_done"),
    path("reset/done/", account.password_reset_from_key_done, name="account_reset_password_from_key_done"),
    re_path(
        r"^reset/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>[-\w]+)/$",
        account.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("two-factor/", include("allauth.mfa.urls")),
]

urlpatterns = [
    path("accounts/", include(accounts)),
    path("tokens/", token_page.token_page, name="tokens"),
    path("tokens/<int:token_id>/revoke/", token_page.revoke_token, name="revoke_token"),
    path("labs/", lab_page.lab_list, name="labs"),
    path("labs/<int:lab_id>/", lab_page.lab_page, name="lab"),
    path("labs/<int:lab_id>/invite/", lab_page.invite_person, name="invite_person"),
    path("labs/<int:lab_id>/two-factor/", lab_page.require_two_factor, name="require_two_factor"),
    path("labs/<int:lab_id>/audit/", trail_page.trail_page, name="trail"),
    path("labs/<int:lab_id>/audit.csv", trail_page.trail_table, name="trail_table"),
    path("invitations/<int:invitation_id>/cancel/", lab_page.cancel_invitation, name="cancel_invitation"),
    path("members/<int:membership_id>/role/", lab_page.change_role, name="change_role"),
    path("members/<int:membership_id>/remove/", lab_page.remove_member, name="remove_member"),
]
