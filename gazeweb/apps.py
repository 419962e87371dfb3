from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "gazeweb"

    def ready(self) -> None:
        # Becomes the app that jobs are sent through, in every thread.
        import_module("gazeweb.celery_app").app.set_default()
