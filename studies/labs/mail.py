import logging
from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

logger = logging.getLogger(__name__)


def send(to: str, subject: str, template: str, context: dict[str, Any]) -> bool:
    """Whether a mail server took it. `subject` holds no text of a user's."""
    if not settings.SENDS_MAIL:
        return False
    try:
        return bool(send_mail(f"gazeweb: {subject}", render_to_string(template, context), None, [to]))
    except (OSError, ValueError) as error:
        logger.error("A mail could not be sent: %s", type(error).__name__)
        return False
