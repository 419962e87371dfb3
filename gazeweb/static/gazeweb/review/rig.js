// A visit's cameras, played in step. The first one leads, and the rig tells which of its frames is really on screen.
import { Frames } from "./frames.js";
import { paintStills } from "./still.js";

const JUMP_FROM_MS = 250; // A camera that is less far behind catches up by playing faster.

class Camera {
  static async of(video) {
    const frames = await Frames.load(video.dataset.frames, Number(video.dataset.offset));
    if (!video.readyState) await new Promise((ready) => video.addEventListener("loadedmetadata", ready, { once: true }));
    paintStills(video);
    return Object.assign(new Camera(), { video, frames });
  }

  /** Aims at the frame's middle: at its very start, a browser often shows the frame before. */
  show(frame) {
    this.video.currentTime = (this.frames.middle(frame) - this.frames.offsetMs) / 1000;
  }

  follow(ms, rate) {
    const { video, frames } = this;
    const filmed = ms >= frames.start(0) && ms < frames.endMs;
    const behindMs = ms - frames.offsetMs - 1000 * video.currentTime;
    video.classList.toggle("absent", !filmed);
    if (!rate || !filmed) {
      video.pause();
      if (frames.at(ms - behindMs) !== frames.at(ms) || this.moving) this.show(frames.at(ms));
    } else if (!video.seeking) {
      if (Math.abs(behindMs) > JUMP_FROM_MS * Math.max(1, rate)) this.show(frames.at(ms));
      else video.playbackRate = rate * (1 + Math.max(-0.4, Math.min(0.4, behindMs / (300 * rate))));
      if (video.paused) video.play().catch(() => {});
    }
    this.moving = Boolean(rate) && filmed;
  }
}

export class Rig extends EventTarget {
  /** The frame that is on screen. The event `frame` follows each change of it, and `rate` each change of speed. */
  frame = 0;
  /** 0 while it stands still, and negative while it runs backwards. */
  rate = 0;
  #wanted = null; // the frame that a seek is on its way to
  #sought = null;
  #rewinding;

  /** Each video names its frame times and its offset in `data-frames` and `data-offset`. */
  static async of(videos) {
    const rig = new Rig();
    [rig.lead, ...rig.others] = await Promise.all([...videos].map(Camera.of));
    rig.#listen();
    rig.show(0);
    return rig;
  }

  get frames() {
    return this.lead.frames;
  }

  /** The frame that is on screen, or that will be once a seek has ended. */
  get target() {
    return this.#wanted ?? this.frame;
  }

  show(frame) {
    this.#wanted = Math.min(Math.max(frame, 0), this.frames.count - 1);
    if (this.#sought === null) this.lead.show((this.#sought = this.#wanted));
    if (!this.rate) this.align();
  }

  seek(ms) {
    this.show(this.frames.at(ms));
  }

  step(frames) {
    this.play(0);
    this.show(this.target + frames);
  }

  toggle() {
    this.play(this.rate ? 0 : 1);
  }

  play(rate) {
    const { video } = this.lead;
    if (rate === this.rate) return;
    const wasPlaying = this.rate > 0;
    this.rate = rate;
    clearInterval(this.#rewinding);
    if (rate > 0) {
      video.playbackRate = rate;
      if (this.target < this.frames.count - 1) video.play().catch(() => {});
      else this.rate = 0;
    } else {
      video.pause();
      // A paused video may run on by a frame, so it is put back on the one that the user saw.
      if (wasPlaying) this.show(this.target);
      if (rate) this.#rewind();
    }
    this.dispatchEvent(new Event("rate"));
  }

  /** Brings the other cameras to the leading one's moment. */
  align() {
    for (const camera of this.others) camera.follow(this.frames.middle(this.target), Math.max(this.rate, 0));
  }

  /** Browsers cannot play backwards, so this seeks. */
  #rewind() {
    const [fromMs, began] = [this.frames.middle(this.target), performance.now()];
    this.#rewinding = setInterval(() => {
      const frame = this.frames.at(fromMs + this.rate * (performance.now() - began));
      if (frame !== this.target) this.show(frame);
      if (!frame) this.play(0);
    }, 16);
  }

  #listen() {
    const { video } = this.lead;
    const presented = (now, { mediaTime }) => {
      video.requestVideoFrameCallback(presented);
      // While it stands still, the seek says which frame this is, since a callback from before it may come late.
      if (this.rate > 0 && this.#wanted === null) this.#arrive(this.frames.at(Math.round(1000 * mediaTime) + this.frames.offsetMs));
    };
    video.requestVideoFrameCallback(presented);
    video.addEventListener("seeked", () => {
      const [reached, wanted] = [this.#sought, this.#wanted];
      if (reached === null) return;
      this.#sought = this.#wanted = null;
      if (wanted !== reached) this.show(wanted);
      this.#arrive(reached);
    });
    video.addEventListener("ended", () => {
      if (this.rate <= 0) return;
      this.play(0);
      this.show(this.frames.count - 1);
    });
    video.addEventListener("pause", () => this.rate > 0 && video.paused && !video.ended && this.play(0));
    // A hidden page presents no frames, so nobody could tell where the video had got to.
    document.addEventListener("visibilitychange", () => document.hidden && this.play(0));
  }

  #arrive(frame) {
    this.frame = frame;
    this.align();
    this.dispatchEvent(new Event("frame"));
  }
}
