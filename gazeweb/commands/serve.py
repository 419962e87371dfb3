"""`./run`: the site and its workers, until Ctrl-C."""

import argparse
import sys
from contextlib import suppress
from threading import Thread

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress import create_server

from gazeweb.commands.database import migrate
from processing.errors import InputError

HOST = "127.0.0.1"
LARGEST_REQUEST = 64 * 2**20  # Videos come in pieces of 16 MB.
BEHIND_PROXY = {"trusted_proxy": HOST, "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"}}


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser("./run", description="Start the site and its workers.")
    parser.add_argument("--port", type=int, default=8000)
    port = parser.parse_args(words).port
    application = get_wsgi_application()

    from studies.jobs.crew import Crew
    from studies.labs.first_account import first_account_path
    from studies.reports.drawing import warm_up

    migrate()
    try:
        proxy = BEHIND_PROXY if settings.SITE_URL else {}
        server = create_server(
            application, host=HOST, port=port, threads=8, max_request_body_size=LARGEST_REQUEST, **proxy
        )
    except (OSError, ValueError) as error:
        raise InputError(f"port {port} is taken, or not allowed. Choose another, as in ./run --port 8001") from error
    with suppress(KeyboardInterrupt), Crew(playback=True) as crew:
        Thread(target=server.run, daemon=True).start()
        Thread(target=warm_up, daemon=True).start()
        print(f"gazeweb is running, with its data in {settings.HOME}. Ctrl-C stops it.", file=sys.stderr)
        path, address = first_account_path(), settings.SITE_URL or f"http://{HOST}:{port}"
        settings.SERVED_AT.write_text(address)
        print("Create the first account at" if path else "Open", address + (path or "/"), flush=True)
        while True:
            crew.tend(seconds=1)
