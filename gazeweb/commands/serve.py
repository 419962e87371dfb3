"""`./run`: the site, its workers and its scheduler, until Ctrl-C. `./run site` is the site alone."""

import argparse
import os
import sys
from contextlib import suppress
from threading import Thread
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress import create_server

from gazeweb.cli import PROGRAM
from gazeweb.commands.database import migrate
from processing.errors import InputError
from studies.jobs.crew import Crew
from studies.jobs.rounds import load_chores, schedule_forever
from studies.labs.first_account import first_account_path
from studies.reports.drawing import warm_up

LOOPBACK = "127.0.0.1"
LARGEST_REQUEST = 64 * 2**20  # Videos come in pieces of 16 MB.
THREADS = 8
# A browser keeps up to six connections open. Windows cannot wait on more than 512 sockets.
CONNECTIONS = {"connection_limit": 450, "asyncore_use_poll": os.name == "posix"}


def main(words: list[str]) -> None:
    alone = words[:1] == ["site"]
    parser = argparse.ArgumentParser(f"{PROGRAM} site" if alone else PROGRAM, description="Start the site.")
    parser.add_argument("--port", type=int, default=8000)
    if alone:
        parser.add_argument("--host", default=LOOPBACK, help="an address that only the HTTPS proxy can reach")
    options = parser.parse_args(words[alone:])
    server = listen(options.host if alone else LOOPBACK, options.port)
    with suppress(KeyboardInterrupt):
        if alone:
            load_pages()
            announce(options.port)
            server.run()
        else:
            with Crew(for_site=True) as crew:
                chores = load_chores()
                load_pages()
                announce(options.port)
                Thread(target=server.run, daemon=True).start()
                Thread(target=schedule_forever, args=[crew.name, chores], daemon=True).start()
                while True:
                    crew.tend(seconds=1)


def listen(host: str, port: int) -> Any:
    if host != LOOPBACK and not settings.SITE_URL:
        raise InputError(
            "other computers may reach the site only through HTTPS. Set GAZEWEB_URL to your proxy's address"
        )
    migrate()
    proxy = {
        "trusted_proxy": LOOPBACK if host == LOOPBACK else "*",
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    more = (
        CONNECTIONS
        | {"threads": THREADS, "max_request_body_size": LARGEST_REQUEST}
        | (proxy if settings.SITE_URL else {})
    )
    try:
        return create_server(get_wsgi_application(), host=host, port=port, **more)
    except (OSError, ValueError) as error:
        raise InputError(
            f"port {port} is taken, or not allowed. Choose another, as in {PROGRAM} --port 8001"
        ) from error


def load_pages() -> None:
    """Before any thread starts: two that import at once can each be handed a module that is only half loaded."""
    reverse("healthz")


def announce(port: int) -> None:
    print(f"gazeweb is running, with its data in {settings.HOME}. Ctrl-C stops it.", file=sys.stderr)
    path, address = first_account_path(), settings.SITE_URL or f"http://{LOOPBACK}:{port}"
    settings.SERVED_AT.write_text(address)
    print("Create the first account at" if path else "Open", address + (path or "/"), flush=True)
    Thread(target=warm_up, daemon=True).start()
