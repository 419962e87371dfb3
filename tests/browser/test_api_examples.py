import os
import shutil
import subprocess
import sys

import pytest

from tests.browser.conftest import confirm_password
from tests.support import ROOT, need


def test_the_manual_s_examples_upload_run_and_print_the_same_kappas(page, installation, films, tmp_path):
    need(shutil.which("Rscript"), "R with httr")
    page.goto(f"{installation.url}/tokens/")
    confirm_password(page)
    page.get_by_label("What it is for").fill("Examples")
    page.get_by_label("It may").select_option("yes")
    page.get_by_role("button", name="Make a token").click()
    variables = {"GAZEWEB_SITE": installation.url, "GAZEWEB_TOKEN": page.get_by_label("Your new token").input_value()}
    for film in films[:2]:
        shutil.copy(film.video, tmp_path)
        shutil.copy(film.coding, tmp_path)

    def printed(program, example):
        command = [program, ROOT / "docs/examples" / example]
        out = subprocess.check_output(command, cwd=tmp_path, env=os.environ | variables, text=True, timeout=200)
        return {words[0]: float(words[1]) for words in map(str.split, out.splitlines()) if words[0] != "dyad"}

    kappas = printed(sys.executable, "study.py")

    assert list(kappas) == ["d0", "d1"]
    assert printed("Rscript", "study.R") == pytest.approx(kappas, abs=1e-5)
