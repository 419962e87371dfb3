// The preview of an import. The server works out each change, and this draws the result under the video.
import { byId } from "./elements.js";
import { offerControls } from "./review/controls.js";
import { Rig } from "./review/rig.js";
import { Timeline } from "./review/timeline.js";

const rig = byId("video") && (await Rig.of([byId("video")]));
let timeline;

function draw() {
  const lanes = JSON.parse(byId("findings").dataset.lanes);
  timeline = new Timeline(byId("timeline"), lanes, rig?.frames.endMs ?? 0, (ms) => rig?.seek(ms));
  follow();
}

function follow() {
  if (rig) timeline.moveTo(rig.frames.middle(rig.frame));
}

draw();
document.body.addEventListener("htmx:afterSettle", draw);
// Enter in a field shows its effect. Only the button imports.
document.body.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("#choices input")) return;
  event.preventDefault();
  event.target.blur();
});
if (rig) {
  offerControls(rig);
  rig.addEventListener("frame", follow);
}
