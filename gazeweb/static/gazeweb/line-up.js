// Two cameras side by side, while the user moves the second against the first.
import { byId } from "./elements.js";
import { offerControls } from "./review/controls.js";
import { Rig } from "./review/rig.js";
import { Timeline } from "./review/timeline.js";

const rig = await Rig.of(document.querySelectorAll("video"));
const [second] = rig.others;
const field = byId("offset");
let timeline;

function setOffset(ms) {
  field.value = second.frames.offsetMs = Math.round(ms);
  const lanes = [rig.lead, second].map(({ video, frames }) => ({
    label: video.ariaLabel,
    thin: true,
    rows: [[frames.start(0), frames.endMs, "usable"]],
  }));
  timeline = new Timeline(byId("timeline"), lanes, rig.frames.endMs, (time) => rig.seek(time));
  timeline.moveTo(rig.frames.middle(rig.frame));
  rig.align();
}

setOffset(field.valueAsNumber);
offerControls(rig);
rig.addEventListener("frame", () => timeline.moveTo(rig.frames.middle(rig.frame)));
field.addEventListener("change", () => setOffset(field.valueAsNumber || 0));
const frameMs = second.frames.edges.at(-1) / second.frames.count;
for (const button of document.querySelectorAll("[data-frames-on], [data-ms-on], [data-to]")) {
  const { framesOn = 0, msOn = 0, to } = button.dataset;
  // To show a later picture at the same moment, the video has to start sooner.
  button.addEventListener("click", () => setOffset(to ? Number(to) : second.frames.offsetMs - framesOn * frameMs - msOn));
}
