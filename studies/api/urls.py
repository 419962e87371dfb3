from django.urls import path

from studies.api import reference
from studies.api.root import api
from studies.labs.middleware import API

urlpatterns = [
    path("api/", reference.reference, name="api_docs"),
    path("api/openapi.json", reference.description, name="api_description"),
    path(API.lstrip("/"), api.urls),
]
