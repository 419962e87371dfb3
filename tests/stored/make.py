"""Store a small site as this version writes it: python -m tests.stored.make

It is the demo, cut down to three short videos, with a second coding, a draft and a report. Make one for each release
that changes what is stored, and never make an earlier one again.
"""

import os
import shutil
import tempfile
from pathlib import Path

import django

from processing import __version__


def main(home):
    os.environ.update(GAZEWEB_HOME=str(home / "home"), DJANGO_SETTINGS_MODULE="gazeweb.settings")
    django.setup()
    from django.conf import settings

    from gazeweb.commands.database import migrate
    from processing.progress import ignore
    from studies.analysis import demo
    from studies.analysis.tasks import demo as drawing
    from studies.coding.models import save_coding
    from studies.jobs.attempt import work_off
    from studies.operations.backups import back_up
    from studies.reports.documents.keeping import request_report
    from tests.site.builders import assign, browser_of, edit, files_of, finish, member, send

    settings.ALLOWED_HOSTS.append("testserver")
    migrate()
    demo.DYADS, drawing.SECONDS, drawing.EPISODE_MS = 3, 6, 2000
    admin, coder = member("North"), member("North", "coder")
    type(admin).objects.filter(pk=admin.pk).update(is_first=True)
    run = finish(demo.start_demo(admin.memberships.get().lab, admin))
    work_off("playback", "")
    visit = run.study.visits.first()
    save_coding(visit, [(0, 2000, "at"), (2000, 6000, "away")], person="infant", role="reliability", coder_name="Zoë")
    send(browser_of(coder), assign(browser_of(admin), visit, coder), 0, edit([0, 700, "at"]))
    request_report(run.study, run, "best", admin)
    work_off("analysis", "")
    back_up(home / "stored/backup", ignore)
    for name, content in files_of(run).items():
        (path := home / "stored/published" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    shutil.make_archive(str(Path(__file__).with_name(__version__)), "zip", home / "stored")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
