"""Upload each NAME.mp4 in this folder, with NAME.csv if there is one. Then run the study and print its kappas."""

import os
import time
from pathlib import Path

import requests

SITE, TOKEN = os.environ["GAZEWEB_SITE"], os.environ["GAZEWEB_TOKEN"]
PIECE = 16 * 2**20


def call(method: str, path: str, headers: dict[str, str] | None = None, **options: object) -> requests.Response:
    headers = {"Authorization": f"Bearer {TOKEN}"} | (headers or {})
    answer = requests.request(method, SITE + path, headers=headers, timeout=300, **options)
    if not answer.ok:
        raise SystemExit(answer.text)
    return answer


def upload(visit: int, video: Path) -> None:
    size = {"Upload-Length": str(video.stat().st_size)}
    place = call("POST", f"/api/v1/visits/{visit}/uploads", size, params={"name": video.name}).headers["Location"]
    with video.open("rb") as file:
        while piece := file.read(PIECE):
            offset = str(file.tell() - len(piece))
            call(
                "PATCH", place, {"Upload-Offset": offset, "Content-Type": "application/offset+octet-stream"}, data=piece
            )


study = call("POST", "/api/v1/studies", json={"name": "From Python"}).json()["id"]
for video in sorted(Path().glob("*.mp4")):
    about = {"dyad": video.stem, "consent": "analysis"}  # Put each family's real consent here.
    visit = call("POST", f"/api/v1/studies/{study}/visits", json=about).json()["id"]
    upload(visit, video)
    if (coding := video.with_suffix(".csv")).exists():
        call("POST", f"/api/v1/visits/{visit}/codings", files={"file": (coding.name, coding.read_bytes())})

run = call("POST", f"/api/v1/studies/{study}/runs", json={}).json()
while run["status"] == "running":
    time.sleep(1)
    run = call("GET", f"/api/v1/runs/{run['id']}").json()
if run["status"] != "done":
    raise SystemExit(run["error"])

for subject in call("GET", f"/api/v1/runs/{run['id']}/results").json()["subjects"]:
    print(subject["dyad"], subject["kappa"], subject["coverage"])
Path("results.zip").write_bytes(call("GET", f"/api/v1/runs/{run['id']}/reports/all.zip").content)
