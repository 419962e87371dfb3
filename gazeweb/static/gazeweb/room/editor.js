// What the coder's keys and drags do to the draft. Every boundary that is set here is the start of a real frame.
import { reaching, rowAt } from "./draft.js";

const looks = (from, to, ...rows) => ({ layer: "looks", from, to, rows: rows.filter((row) => row[1] > row[0]) });
const opening = (ms) => ({ layer: "open", from: 0, to: 2 ** 31, rows: ms === undefined ? [] : [[ms, ms + 1, ""]] });

export class Editor extends EventTarget {
  #selectedMs;

  /** Nothing outside `span` is changed. The event `select` follows a change of the selected look. */
  constructor(draft, rig, span) {
    super();
    Object.assign(this, { draft, rig, span });
  }

  get selected() {
    return rowAt(this.draft.looks, this.#selectedMs);
  }

  /** The look that has begun and not ended. It reaches as far as the video has been moved on. */
  get open() {
    const [marker] = this.draft.layers.open;
    return marker && rowAt(this.draft.looks, marker[0]);
  }

  /** The frame on screen, as its start and its end, within the span. */
  get here() {
    const { frames, target } = this.rig;
    return [target, target + 1].map((frame) => Math.min(Math.max(frames.start(frame), this.span[0]), this.span[1]));
  }

  select(row, { show = false } = {}) {
    this.#selectedMs = row?.[0];
    if (row && show) {
      this.rig.play(0);
      this.rig.show(this.rig.frames.firstFrom(row[0]));
    }
    this.dispatchEvent(new Event("select"));
  }

  selectNext(direction) {
    const { frames, target } = this.rig;
    const rows = this.draft.looks;
    const [first] = reaching(rows, frames.middle(target), Infinity);
    const beyond = (row) => Math.sign(frames.firstFrom(row[0]) - target) === direction;
    const row = (direction > 0 ? [first, first + 1] : [first, first - 1]).map((n) => rows[n]).find((each) => each && beyond(each));
    if (row) this.select(row, { show: true });
  }

  /** How far a look can grow towards `ms` before it meets the next. */
  reach(row, ms) {
    const next = this.draft.looks[reaching(this.draft.looks, row[1], Infinity)[0]];
    return Math.max(row[1], Math.min(ms, next?.[0] ?? Infinity, this.span[1]));
  }

  /** From this frame on, until the next code or the next boundary that is there already. */
  code(code) {
    const [start, end] = this.here;
    const { selected, open } = this;
    if (selected?.[2] === "") return this.draft.edit([looks(selected[0], selected[1], [selected[0], selected[1], code])]);
    if (start === end) return;
    const under = rowAt(this.draft.looks, (start + end) / 2);
    if (under && under !== open && under[2] === code) return this.select(under);
    if (open?.[2] === code && start >= open[0] && this.reach(open, start) >= start) return;
    const row = [start, under && under !== open ? under[1] : end, code];
    this.draft.edit([...this.#closing(start), looks(row[0], row[1], row), opening(under && under !== open ? undefined : start)]);
    this.select(row);
  }

  /** Datavyu's new cell: a look that waits for its code. */
  newLook({ closing }) {
    const [start, end] = this.here;
    if (start === end) return;
    const before = this.draft.looks[reaching(this.draft.looks, start, Infinity)[0] - 1];
    const under = rowAt(this.draft.looks, (start + end) / 2);
    const closed = closing && before && !under ? [looks(before[0], start, [before[0], start, before[2]])] : this.#closing(start);
    const row = [start, under?.[1] ?? end, ""];
    this.draft.edit([...closed, looks(row[0], row[1], row), opening(under && under !== this.open ? undefined : start)]);
    this.select(row);
  }

  /** The open look ends with this frame, or at `ms`. */
  close(ms = this.here[1]) {
    if (this.open) this.draft.edit([...this.#closing(ms), opening()]);
  }

  setOnset() {
    if (this.selected) this.moveEdge(this.selected, 0, this.here[0]);
  }

  /** The frame on screen is the look's last. */
  setOffset() {
    if (this.selected) this.moveEdge(this.selected, 1, this.here[1]);
  }

  /** A neighbour that touches this edge moves with it, and one that is in the way gives way. */
  moveEdge(row, edge, ms) {
    const moved = row.with(edge, Math.min(Math.max(ms, this.span[0]), this.span[1]));
    if (moved[1] <= moved[0] || (moved[edge] === row[edge] && row !== this.open)) return;
    const [from, to] = [Math.min(row[0], moved[0]), Math.max(row[1], moved[1])];
    const neighbour = rowAt(this.draft.looks, edge ? row[1] : row[0] - 0.5);
    const shrinks = edge ? moved[1] < row[1] : moved[0] > row[0];
    const patches = [looks(from, to, moved)];
    if (neighbour && shrinks) {
      const grown = neighbour.with(1 - edge, moved[edge]);
      patches.push(looks(grown[0], grown[1], grown));
    }
    this.draft.edit([...patches, ...(row === this.open ? [opening(edge ? undefined : moved[0])] : [])]);
    this.select(moved);
  }

  split() {
    const [start] = this.here;
    const row = rowAt(this.draft.looks, start);
    if (!row || row[0] === start) return;
    this.draft.edit([looks(row[0], row[1], row.with(1, start), row.with(0, start))]);
    this.select(row.with(0, start));
  }

  /** The selected look takes in the next one. */
  merge() {
    const row = this.selected ?? rowAt(this.draft.looks, this.here[0]);
    const next = row && this.draft.looks[reaching(this.draft.looks, row[1], Infinity)[0]];
    if (!next) return;
    this.draft.edit([looks(row[0], next[1], row.with(1, next[1]))]);
    this.select(row);
  }

  remove() {
    const row = this.selected;
    if (row) this.draft.edit([looks(row[0], row[1]), ...(row === this.open ? [opening()] : [])]);
  }

  recode(row, code) {
    this.draft.edit([looks(row[0], row[1], row.with(2, code))]);
  }

  /** Marks a stretch as looked at. With a code, it gets that one, and is joined to neighbours that have it too. */
  settle([from, to], code) {
    const patches = [{ layer: "reviewed", from, to, rows: [[from, to, ""]] }];
    if (code) {
      const [before, after] = [from - 0.5, to].map((ms) => rowAt(this.draft.looks, ms));
      const row = [before?.[2] === code ? before[0] : from, after?.[2] === code ? after[1] : to, code];
      patches.unshift(looks(row[0], row[1], row));
    }
    this.draft.edit(patches);
  }

  commentAt(ms) {
    return rowAt(this.draft.layers.comments, ms)?.[2] ?? "";
  }

  comment(ms, text) {
    if (text !== this.commentAt(ms)) this.draft.edit([{ layer: "comments", from: ms, to: ms + 1, rows: text ? [[ms, ms + 1, text]] : [] }]);
  }

  #closing(ms) {
    const row = this.open;
    return row ? [looks(row[0], this.reach(row, ms), row.with(1, this.reach(row, ms)))] : [];
  }
}
