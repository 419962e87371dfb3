"""Template filters, so that a figure looks the same on every page."""

import json

from django.template import Library

from processing import wording

register = Library()
register.filter("json", lambda value: json.dumps(value, separators=(",", ":")))
for name in ("percent", "decimal", "degrees", "p_value", "angle_name", "clock", "sentence", "interval", "counted"):
    register.filter(getattr(wording, name))
