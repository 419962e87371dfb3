from django.urls import include, path

from gazeweb import health, manual

APPS = ("labs", "catalog", "coding", "analysis", "reports", "privacy", "api", "operations")

handler500 = health.failure
urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("manual/", manual.manual_page, name="manual"),
    path("manual/<slug:page>/", manual.manual_page, name="manual_page"),
    path("manual/examples/<str:example>", manual.example, name="manual_example"),
    *(path("", include(f"studies.{app}.urls")) for app in APPS),
]
