"""Logs that say what went wrong and where, and nothing about whom."""

import logging
import traceback
from typing import Any

from studies.jobs.outages import outage


class Impersonal(logging.Formatter):
    """An exception's message can quote a row, and an address can hold an invitation's key, so both are left out."""

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord(vars(record) | {"exc_text": None})
        if request := getattr(record, "request", None):
            route = getattr(request.resolver_match, "route", "an unknown address")
            record.msg, record.args = "%s for %s /%s", (getattr(record, "status_code", "?"), request.method, route)
        return super().format(record)

    def formatException(self, info: Any) -> str:
        error, lines = info[1], list[str]()
        if what := error and outage(error):  # Each request would add a page of the same.
            return f"{type(error).__qualname__}: {what}"
        for _ in range(5):
            if error:
                lines[:0] = [*traceback.format_tb(error.__traceback__), f"{type(error).__qualname__}\n"]
                error = error.__cause__ or error.__context__
        return "".join(lines).rstrip()
