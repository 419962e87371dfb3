// The buttons and keys of a page on which video is watched and not coded.
import { byId } from "../elements.js";
import { preciseClock } from "./clock.js";

export function offerControls(rig) {
  byId("play").addEventListener("click", () => rig.toggle());
  byId("sound")?.addEventListener("change", (event) => (rig.lead.video.muted = !event.target.checked));
  rig.addEventListener("rate", () => (byId("play").textContent = rig.rate ? "Pause" : "Play"));
  rig.addEventListener("frame", () => {
    byId("position").value = `${preciseClock(rig.frames.start(rig.frame))} · frame ${rig.frame}`;
  });
  for (const button of document.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => rig.step(Number(button.dataset.step)));
  }
  addEventListener("keydown", (event) => {
    if (event.target.closest("input, select, textarea") || event.altKey || event.ctrlKey || event.metaKey) return;
    const frames = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (frames) rig.step(frames * (event.shiftKey ? 10 : 1));
    else if (event.key === " " && !event.target.closest("button, summary")) rig.toggle();
    else return;
    event.preventDefault();
  });
}
