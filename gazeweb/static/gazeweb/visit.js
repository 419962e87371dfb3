// The review page: joins the player, the drawn mesh and the timelines, and handles the page's forms.
import { byId } from "./elements.js";
import { Angles } from "./review/angles.js";
import { FaceView } from "./review/face-view.js";
import { Player } from "./review/player.js";
import { lanesFor, preciseClock, Timeline } from "./review/timeline.js";
import { TrackData } from "./review/track-data.js";
import { uploading, uploadFile } from "./uploads.js";

const review = JSON.parse(byId("review-data").textContent);
const stamp = byId("status").dataset.stamp;

// When tracking or the playback copy ends, the page has more to show.
document.body.addEventListener("htmx:afterSettle", () => {
  if (byId("status").dataset.stamp !== stamp && !uploading()) location.reload();
});

byId("add-video")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const [file] = byId("video-file").files;
  const options = { endpoint: form.dataset.uploads, person: form.elements.person.value, title: file.name };
  form.reset();
  if ((await uploadFile(file, options)) && !uploading()) location.reload();
});

if (byId("review")) await showReview();

async function showReview() {
  const video = byId("video");
  const track = video && review.track ? await TrackData.load(review.track) : null;
  const angles = track && review.trace ? await Angles.load(review.trace) : null;
  if (angles) byId("outside-share").textContent = angles.outsideSentence;
  const lanes = [...lanesFor(review.lanes, track, review.offsetMs), ...(angles?.lanes(track, review.offsetMs) ?? [])];
  const videoEnd = review.offsetMs + (track?.edges.at(-1) ?? review.durationMs ?? 0);
  const player = video && new Player(video, track);
  const timeline = new Timeline(byId("timeline"), lanes, videoEnd, (ms) => player?.seek(ms - review.offsetMs));
  if (!player) return;

  const face = track && new FaceView(video, track, angles);
  player.onFrame(({ timeMs, middleMs, frame }) => {
    timeline.moveTo(middleMs + review.offsetMs);
    byId("position").value = preciseClock(timeMs + review.offsetMs) + (track ? ` · frame ${frame}` : "");
    for (const input of document.querySelectorAll("#review [name=time_ms]")) input.value = timeMs;
    face?.show(frame);
  });
  offerPointing(video, player);
}

function offerPointing(video, player) {
  const screen = video.parentElement;
  const setPointing = (on) => {
    screen.classList.toggle("pointing", on);
    byId("pointing-hint").hidden = !on;
  };
  byId("start-pointing")?.addEventListener("click", () => {
    video.pause();
    setPointing(true);
  });
  addEventListener("keydown", (event) => event.key === "Escape" && setPointing(false));
  screen.addEventListener("click", (event) => {
    if (!screen.classList.contains("pointing")) return player.toggle();
    // The picture is centred in the element, with bars where its shape differs.
    const box = video.getBoundingClientRect();
    const scale = Math.min(box.width / video.videoWidth, box.height / video.videoHeight);
    const x = 0.5 + (event.clientX - box.left - box.width / 2) / (scale * video.videoWidth);
    const y = 0.5 + (event.clientY - box.top - box.height / 2) / (scale * video.videoHeight);
    if (Math.min(x, y) < 0 || Math.max(x, y) > 1) return;
    const form = byId("point");
    form.elements.x.value = x.toFixed(4);
    form.elements.y.value = y.toFixed(4);
    form.submit();
  });
}
