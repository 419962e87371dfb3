"""The numeric library. It takes paths, arrays and callbacks, and imports neither Django nor Celery."""

__version__ = "0.3.0"
