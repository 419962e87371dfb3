"""Postgres, Redis and an S3 server of a test's own, on this machine, which it may stop and start."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from secrets import token_hex

import boto3
import psycopg
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.servers import free_port, wait_for
from tests.support import need

# Where Debian puts Postgres.
PLACES = [*sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True), os.environ["PATH"]]


def program(name):
    path = shutil.which(name, path=os.pathsep.join(map(str, PLACES)))
    need(path, f"{name} on PATH")
    return path


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True


class Service:
    STOP, user = signal.SIGKILL, None

    def __init__(self, command, port, variables=None):
        self.command, self.port, self.variables = [program(command[0]), *map(str, command[1:])], port, variables or {}
        self.folder = Path(tempfile.mkdtemp(prefix="gazeweb-service-"))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def ready(self):
        return listens(self.port)

    def start(self):
        with (self.folder / "log").open("ab") as log:
            about = {"cwd": self.folder, "env": os.environ | self.variables, "user": self.user}
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **about)
        wait_for(lambda: self.process.poll() is not None or self.ready())
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self):
        self.process.send_signal(self.STOP)
        self.process.wait()


class Postgres(Service):
    STOP = signal.SIGQUIT  # as in a crash

    def __init__(self, command=("postgres",), name="gazeweb", password=None):
        port, password = free_port(), password or token_hex(8)
        super().__init__([*command, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""], port)
        self.name, self.url = name, f"postgres://{name}:{password}@127.0.0.1:{port}/{name}"
        (self.folder / "password").write_text(password)
        if os.geteuid() == 0:  # which Postgres refuses
            self.user = "postgres"
            shutil.chown(self.folder, self.user)
        options = ["-D", "data", "-U", name, "--pwfile=password", "--auth=scram-sha-256", "--no-sync", "-E", "UTF8"]
        subprocess.run(
            [program("initdb"), *options, "--locale=C.UTF-8"],
            cwd=self.folder,
            user=self.user,
            capture_output=True,
            check=True,
        )

    def ready(self):
        with (
            suppress(psycopg.OperationalError),
            psycopg.connect(self.url, dbname="postgres", autocommit=True) as connection,
        ):
            with suppress(psycopg.errors.DuplicateDatabase):
                connection.execute(f"CREATE DATABASE {self.name}")
            return True


class Redis(Service):
    def __init__(self, command=("redis-server", "--save", "")):
        port = free_port()
        super().__init__([*command, "--bind", "127.0.0.1", "--port", port], port)
        self.url = f"redis://127.0.0.1:{port}/0"


class Seaweed(Service):
    def __init__(self):
        ports = [
            f"-{part}.port{kind}={free_port()}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        ]
        port, key, secret = free_port(), token_hex(8), token_hex(8)
        ports += [f"-s3.port={port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"]
        where = ["-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1", "-master.telemetry=false"]
        sizes = ["-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0", "-master.raftHashicorp"]
        super().__init__(["weed", "server", "-s3", "-s3.config=keys.json", *where, *sizes, *ports], port)
        account = {"name": "site", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
        (self.folder / "keys.json").write_text(json.dumps({"identities": [account]}))
        self.url = f"http://{key}:{secret}@127.0.0.1:{port}/videos"
        keys = {"aws_access_key_id": key, "aws_secret_access_key": secret, "region_name": "us-east-1"}
        once = Config(retries={"max_attempts": 0})
        self.bucket = boto3.resource("s3", endpoint_url=f"http://127.0.0.1:{port}", config=once, **keys).Bucket(
            "videos"
        )

    def ready(self):
        with suppress(BotoCoreError, ClientError):
            return self.bucket.meta.client.list_buckets()["Buckets"] or self.bucket.create()
