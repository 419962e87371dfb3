// The review page: joins the player, the drawn mesh and the timelines, and handles the page's forms.
import { byId } from "./elements.js";
import { Angles } from "./review/angles.js";
import { offerControls } from "./review/controls.js";
import { FaceView } from "./review/face-view.js";
import { Frames } from "./review/frames.js";
import { Rig } from "./review/rig.js";
import { lanesFor, Timeline } from "./review/timeline.js";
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
  const [rig, track] = await Promise.all([video && Rig.of([video]), video && review.track && TrackData.load(review.track)]);
  const angles = track && review.trace ? await Angles.load(review.trace) : null;
  if (angles) byId("outside-share").textContent = angles.outsideSentence;
  const offsetMs = rig?.frames.offsetMs;
  const lanes = [...lanesFor(review.lanes, review.episodes, track, offsetMs), ...(angles?.lanes(new Frames(track.edges, offsetMs)) ?? [])];
  const timeline = new Timeline(byId("timeline"), lanes, rig?.frames.endMs ?? 0, (ms) => rig?.seek(ms));
  if (!rig) return;

  const face = track && new FaceView(video, track, angles);
  rig.addEventListener("frame", () => {
    timeline.moveTo(rig.frames.middle(rig.frame));
    for (const input of document.querySelectorAll("#review [name=time_ms]")) input.value = rig.frames.edges[rig.frame];
    face?.show(rig.frame);
  });
  offerControls(rig);
  offerPointing(video, rig);
  rig.seek(Number(new URLSearchParams(location.search).get("at") ?? offsetMs));
}

function offerPointing(video, rig) {
  const screen = video.parentElement;
  const setPointing = (on) => {
    screen.classList.toggle("pointing", on);
    byId("pointing-hint").hidden = !on;
  };
  byId("start-pointing")?.addEventListener("click", () => {
    rig.play(0);
    setPointing(true);
  });
  addEventListener("keydown", (event) => event.key === "Escape" && setPointing(false));
  screen.addEventListener("click", (event) => {
    if (!screen.classList.contains("pointing")) return rig.toggle();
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
