from allauth.account import views
from django.urls import path

from studies.labs.first_account import first_account

urlpatterns = [
    path("first/<slug:token>/", first_account, name="first_account"),
    path("login/", views.login, name="account_login"),
    path("logout/", views.logout, name="account_logout"),
    path("inactive/", views.account_inactive, name="account_inactive"),
    path("password/", views.password_change, name="account_change_password"),
]
