// When each frame of a video is on screen, on the visit's clock.
import { lastAtOrBefore } from "./search.js";

export class Frames {
  /** Frame n lasts from `edges[n]` to `edges[n + 1]` on the video's own clock. */
  constructor(edges, offsetMs) {
    Object.assign(this, { edges, offsetMs, count: edges.length - 1 });
  }

  static async load(url, offsetMs) {
    const response = await fetch(url, { redirect: "error" });
    if (!response.ok) throw new Error(`The frame times could not be loaded (${response.status})`);
    return new Frames(new Int32Array(await response.arrayBuffer()), offsetMs);
  }

  /** The first or the last frame, for a time outside the video. */
  at(ms) {
    return Math.max(0, lastAtOrBefore(this.count, (frame) => this.start(frame), ms));
  }

  start(frame) {
    return this.edges[frame] + this.offsetMs;
  }

  middle(frame) {
    return (this.start(frame) + this.start(frame + 1)) / 2;
  }

  /** The first frame that takes its code from an interval with this onset. */
  firstFrom(ms) {
    const frame = this.at(ms);
    return Math.min(this.middle(frame) < ms ? frame + 1 : frame, this.count - 1);
  }

  get endMs() {
    return this.start(this.count);
  }
}
