// What is being coded, as layers of [onset, offset, text] rows in order, with undo.
//
// An edit is a list of patches. A patch replaces all that a layer has between `from` and `to` with `rows`, just as
// `processing.codings.edits` does on the server.
import { lastAtOrBefore } from "../review/search.js";

/** The places of the rows that reach into a span: from the first, up to the second. */
export function reaching(rows, from, to) {
  const first = lastAtOrBefore(rows.length, (n) => rows[n][1], from) + 1;
  return [first, Math.max(first, lastAtOrBefore(rows.length, (n) => rows[n][0], to - 0.25) + 1)];
}

export function rowAt(rows, ms) {
  const row = rows[lastAtOrBefore(rows.length, (n) => rows[n][0], ms)];
  return row && ms < row[1] ? row : undefined;
}

export class Draft extends EventTarget {
  #done = [];
  #undone = [];

  /** The event `edit` carries each edit that is made here, to be saved. */
  constructor(layers) {
    super();
    this.layers = { looks: [], open: [], comments: [], reviewed: [], ...layers };
  }

  get looks() {
    return this.layers.looks;
  }

  /** Returns the patches that would undo it. */
  apply(patches) {
    return patches.map(({ layer, from, to, rows }) => {
      const all = this.layers[layer];
      const [first, end] = reaching(all, from, to);
      const old = all.slice(first, end);
      const before = old.length && old[0][0] < from ? [[old[0][0], from, old[0][2]]] : [];
      const after = old.length && old.at(-1)[1] > to ? [[to, old.at(-1)[1], old.at(-1)[2]]] : [];
      this.layers[layer] = all.slice(0, first).concat(before, rows, after, all.slice(end));
      return { layer, from: before[0]?.[0] ?? from, to: after[0]?.[1] ?? to, rows: old };
    }).reverse();
  }

  edit(patches) {
    if (!patches.length) return;
    this.#done.push(this.#make(patches));
    this.#undone = [];
  }

  /** Each of these returns the time at which it changed something. */
  undo() {
    return this.#move(this.#done, this.#undone);
  }

  redo() {
    return this.#move(this.#undone, this.#done);
  }

  replaceWith(layers) {
    const whole = (layer) => ({ layer, from: 0, to: 2 ** 31, rows: layers[layer] ?? [] });
    this.edit(Object.keys(this.layers).map(whole));
  }

  #move(from, to) {
    const patches = from.pop();
    if (patches) to.push(this.#make(patches));
    return patches?.find((patch) => patch.to < 2 ** 31)?.from;
  }

  #make(patches) {
    const inverse = this.apply(patches);
    this.dispatchEvent(new CustomEvent("edit", { detail: patches }));
    return inverse;
  }
}
