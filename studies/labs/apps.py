from importlib import import_module

from django.apps import AppConfig


class LabsConfig(AppConfig):
    name = "studies.labs"

    def ready(self) -> None:
        import_module("studies.labs.account_events")
