"""The site's own settings, in a home that lasts as long as the tests."""

import atexit
import gc
import os
import shutil
import tempfile
from urllib.parse import urlsplit

os.environ["GAZEWEB_HOME"] = tempfile.mkdtemp(prefix="gazeweb-tests-")
atexit.register(shutil.rmtree, os.environ["GAZEWEB_HOME"], ignore_errors=True)
gc.set_threshold(50_000)  # as the command does
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", GAZEWEB_STALE_S="12")
if (redis := os.environ.get("REDIS_URL")) and (worker := os.environ.get("PYTEST_XDIST_WORKER")):
    os.environ["REDIS_URL"] = urlsplit(redis)._replace(path=worker.replace("gw", "/")).geturl()  # one for each process

from gazeweb.settings import *  # noqa: E402, F403
from gazeweb.settings import DATABASES, HOME  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}  # A job's heartbeat has a connection of its own.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
