"""The site: settings, URLs, the Celery app, the launcher and base templates."""
