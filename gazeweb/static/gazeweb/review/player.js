// Plays, steps and seeks, and tells which frame is really on the screen.
import { byId } from "../elements.js";

export class Player {
  #video;
  #track;

  constructor(video, track) {
    this.#video = video;
    this.#track = track;
    byId("play").addEventListener("click", () => this.toggle());
    byId("sound").addEventListener("change", (event) => (video.muted = !event.target.checked));
    for (const name of ["play", "pause"]) {
      video.addEventListener(name, () => (byId("play").textContent = video.paused ? "Play" : "Pause"));
    }
    for (const button of document.querySelectorAll("[data-step]")) {
      button.addEventListener("click", () => this.step(Number(button.dataset.step)));
    }
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** Calls back with every frame that reaches the screen, starting with the first. */
  onFrame(callback) {
    const shown = (now, { mediaTime }) => {
      const timeMs = Math.round(1000 * mediaTime);
      const frame = this.#track?.frameAt(timeMs);
      callback({ timeMs, frame, middleMs: this.#track?.middleOf(frame) ?? timeMs });
      this.#video.requestVideoFrameCallback(shown);
    };
    this.#video.requestVideoFrameCallback(shown);
    this.seek(0);
  }

  toggle() {
    if (this.#video.paused) this.#video.play();
    else this.#video.pause();
  }

  /** Aims at the frame's middle: at its very start, a browser often shows the frame before. */
  seek(timeMs) {
    const aim = this.#track ? this.#track.middleOf(this.#track.frameAt(timeMs)) : Math.max(timeMs, 1);
    this.#video.currentTime = aim / 1000;
  }

  step(frames) {
    if (!this.#track) return;
    this.#video.pause();
    const frame = this.#track.frameAt(1000 * this.#video.currentTime) + frames;
    this.seek(this.#track.edges[Math.min(Math.max(frame, 0), this.#track.frames - 1)]);
  }

  #press(event) {
    if (event.target.closest("input, select, textarea") || event.altKey || event.ctrlKey || event.metaKey) return;
    const frames = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (frames) this.step(frames * (event.shiftKey ? 10 : 1));
    else if (event.key === " " && !event.target.closest("button, summary")) this.toggle();
    else return;
    event.preventDefault();
  }
}
