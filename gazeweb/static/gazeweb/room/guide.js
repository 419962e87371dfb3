// Leads through a list of stretches: the model's least sure ones, or those in which two coders differ.
import { byId } from "../elements.js";
import { preciseClock } from "../review/clock.js";
import { rowAt } from "./draft.js";

const percent = (share) => `${(100 * share).toFixed(1)}%`;

export class Guide {
  /** The stretch in hand, as [onset, offset, doubt]. */
  current = null;
  #playing = false;

  constructor(editor, stretches, others) {
    Object.assign(this, { editor, stretches, others, rig: editor.rig });
    this.rig.addEventListener("frame", () => {
      if (this.#playing && this.rig.frames.start(this.rig.frame + 1) >= this.current[1]) {
        this.rig.play(0);
        this.rig.show(this.rig.frames.at(this.current[1] - 1));
      }
    });
    this.rig.addEventListener("rate", () => (this.#playing = false));
    editor.draft.addEventListener("edit", () => this.#tell());
  }

  get left() {
    const { reviewed } = this.editor.draft.layers;
    return this.stretches.filter((stretch) => !rowAt(reviewed, stretch[0]));
  }

  /** Goes to the stretch at a time, or else to the first that is left. */
  go(ms, { play = true } = {}) {
    this.current = this.stretches.find(([from, to]) => from <= ms && ms < to) ?? this.left[0] ?? null;
    this.#tell();
    this.replay(play);
  }

  move(direction) {
    const next = this.stretches[this.stretches.indexOf(this.current) + direction];
    if (next) this.go(next[0]);
  }

  replay(play = true) {
    this.rig.play(0);
    if (!this.current) return;
    const { frames } = this.rig;
    const first = frames.firstFrom(this.current[0]);
    this.rig.show(first);
    if (play && frames.start(first + 1) < this.current[1]) this.rig.play(1);
    this.#playing = Boolean(this.rig.rate);
  }

  /** Without a code, the stretch stays as it is. */
  settle(code) {
    if (!this.current) return;
    const place = this.stretches.indexOf(this.current);
    this.editor.settle(this.current, code);
    const left = new Set(this.left);
    this.go(this.stretches.slice(place).find((stretch) => left.has(stretch))?.[0]);
  }

  #tell() {
    const { current, left, stretches, editor } = this;
    const length = (some, weight = () => 1) => some.reduce((sum, each) => sum + (each[1] - each[0]) * weight(each), 0);
    const says = (rows) => rowAt(rows, (current[0] + current[1]) / 2)?.[2] ?? "nothing";
    const opinions = current && [...this.others.map(({ label, rows }) => `${label}: ${says(rows)}`), `now: ${says(editor.draft.looks)}`];
    byId("guide-now").textContent = current ? `${preciseClock(current[0])} to ${preciseClock(current[1])} · ${opinions.join(" · ")}` : "You have been through them all.";
    const whole = length(stretches);
    byId("guide-left").textContent = stretches[0]?.[2] === undefined
      ? `${left.length} of ${stretches.length} disagreements are left.`
      : `You have reviewed ${percent(1 - length(left) / whole)} of the time. A coder would still differ on about ${percent(length(left, (each) => each[2]) / whole)} of it.`;
    byId("guide-progress").value = whole ? 1 - length(left) / whole : 1;
  }
}
