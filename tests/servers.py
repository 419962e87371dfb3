"""gazeweb as a user starts it: real processes, with a home and a database of their own."""

import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from itertools import cycle
from urllib.parse import urlsplit
from uuid import uuid4

import psutil
import psycopg

from tests.support import ROOT

# A server binds its port seconds after it was chosen. So each test process has a range of its own, below those that
# the system hands to any program that asks.
FIRST_PORT = 20_000 + 1_000 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw11").removeprefix("gw"))
PORTS = cycle(range(FIRST_PORT, FIRST_PORT + 1_000))


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def free_port():
    for port in PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Installation:
    """Unless the `variables` say otherwise, it uses Postgres and Redis if the tests were given their addresses."""

    command, folder = (sys.executable, ROOT / "manage.py"), None

    def __init__(self, home, variables=None):
        self.home, variables = home, variables or {}
        self.variables = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.variables |= {"GAZEWEB_HOME": str(home), **variables}
        self.postgres = "DATABASE_URL" not in variables and os.environ.get("DATABASE_URL")
        self.started = []

    def __enter__(self):
        if self.postgres:
            self.database = f"test_{uuid4().hex}"
            with psycopg.connect(self.postgres, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {self.database}")
            self.variables["DATABASE_URL"] = urlsplit(self.postgres)._replace(path=f"/{self.database}").geturl()
        return self

    def __exit__(self, *error):
        for process in self.started:
            if process.poll() is None:
                process.terminate()
            print(*process.communicate(timeout=30))
        if self.postgres:
            with psycopg.connect(self.postgres, autocommit=True) as connection:
                connection.execute(f"DROP DATABASE {self.database} WITH (FORCE)")

    def start(self, *words):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "pipesize": 2**20}
        self.started.append(
            subprocess.Popen([*self.command, *map(str, words)], env=self.variables, cwd=self.folder, **pipes)
        )
        return self.started[-1]

    def run(self, *words):
        process = self.start(*words)
        out, err = process.communicate(timeout=240)
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    def serve(self, *words, port=None):
        """Returns the process and the link that it printed."""
        port = port or free_port()
        process = self.start(*words, "--port", port)
        self.url = f"http://127.0.0.1:{port}"
        line = process.stdout.readline()
        assert line, f"the site ended with {process.wait()}: {process.stderr.read()}"
        return process, re.search(r"https?://\S+", line)[0]

    def query(self, sql):
        """The rows, or none while the database is still being made."""
        try:
            if self.variables.get("DATABASE_URL"):
                connection = psycopg.connect(self.variables["DATABASE_URL"])
            else:
                connection = sqlite3.connect(f"file:{self.home / 'gazeweb.sqlite3'}?mode=ro", uri=True, timeout=30)
            with closing(connection):
                return connection.execute(sql).fetchall()
        except (sqlite3.OperationalError, psycopg.errors.UndefinedTable):
            return []


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def alive(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(running, processes))


def interrupt(process):
    process.send_signal(signal.SIGINT)
    return process.communicate(timeout=30)
