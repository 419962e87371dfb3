import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message
from django.core.cache import cache
from django.db import connection

from studies.catalog.models import Study
from tests.servers import free_port
from tests.site.builders import add_visit, member, sign_in


@pytest.fixture(autouse=True)
def site(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()
    yield
    if connection.vendor == "sqlite":  # Django empties its tables with DELETE, which the audit trail refuses.
        with connection.cursor() as cursor:
            [(trigger,)] = cursor.execute("SELECT sql FROM sqlite_master WHERE name = 'no_event_delete'").fetchall()
            for statement in ("DROP TRIGGER no_event_delete", "DELETE FROM labs_event", trigger):
                cursor.execute(statement)


@pytest.fixture
def outbox(settings):
    """The messages that reach a real mail server on this machine, to which the site is now set to send."""
    received = []

    class Inbox(Message):
        def handle_message(self, message):
            received.append((message["To"], message.get_payload(decode=True).decode()))

    server = Controller(Inbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    settings.SENDS_MAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    yield received
    server.stop()


@pytest.fixture
def user(client):
    """A signed-in admin of the lab North."""
    admin = member("North")
    sign_in(client, admin)
    return admin


@pytest.fixture
def study(user):
    return Study.found("Still face", user.memberships.get().lab)


@pytest.fixture
def coded_study(study, films):
    """Three coded dyads, d0 to d2, already tracked."""
    for number in range(3):
        add_visit(study, f"d{number}", films[number])
    return study
