import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gazeweb.settings")

app = Celery("gazeweb", include=["studies.jobs.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")
