import stat
from urllib.request import urlopen

import psutil

from tests.servers import alive, descendants, interrupt, wait_for


def serve_with_workers(installation):
    process, link = installation.serve()
    wait_for(lambda: len(descendants(process)) >= 5)  # two workers, with their pools
    return process, link, descendants(process)


def test_the_site_answers_on_loopback_only_and_ctrl_c_stops_everything(installation):
    process, link, workers = serve_with_workers(installation)

    assert urlopen(f"{installation.url}/healthz").status == 200
    assert b"Create the first account" in urlopen(link).read()
    assert urlopen(f"{installation.url}/static/gazeweb/site.css").status == 200
    listening = [each for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
    assert stat.S_IMODE(installation.home.stat().st_mode) == 0o700
    second = installation.run("--port", installation.url.rsplit(":")[-1])
    assert (second.returncode, "is taken" in second.stderr) == (1, True)

    _, said = interrupt(process)

    assert process.returncode == 0
    assert "Traceback" not in said
    assert wait_for(lambda: not alive(workers), seconds=10)


def test_workers_do_not_outlive_a_launcher_that_is_killed_outright(installation):
    process, _, workers = serve_with_workers(installation)

    process.kill()

    assert wait_for(lambda: not alive(workers), seconds=30)
