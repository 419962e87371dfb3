// Lanes on the visit's clock. A lane has rows of [onset, offset, code] in order, or its own `paths` and `readout`.
import { element } from "../elements.js";
import { clock, tickStep } from "./clock.js";
import { lastAtOrBefore } from "./search.js";
import { STATES } from "./track-data.js";

const SVG = "http://www.w3.org/2000/svg";

function codeAt(rows, ms) {
  const row = rows[lastAtOrBefore(rows.length, (n) => rows[n][0], ms)];
  return row && ms < row[1] ? row[2] : null;
}

/** The codings, then where the model and its coder differ, then what the tracker saw. */
export function lanesFor(codings, episodes, track, offsetMs) {
  const lanes = [...codings];
  if (episodes.length) {
    const rows = episodes.map(([onset, offset], n) => [onset, offset, n % 2 ? "odd-episode" : "even-episode"]);
    lanes.unshift({ label: "Episodes", rows, readout: (ms) => codeAt(episodes, ms) ?? "" });
  }
  const [human, model] = ["scored", "automatic"].map((kind) => codings.find((lane) => lane.kind === kind)?.rows);
  if (human && model) {
    const edges = [...human, ...model].flatMap((row) => row.slice(0, 2)).sort((a, b) => a - b);
    const differ = (ms) => ["ataway", "awayat"].includes(`${codeAt(human, ms)}${codeAt(model, ms)}`);
    const rows = edges.slice(1).map((end, n) => [edges[n], end, "differ"]);
    lanes.push({ label: "Differences", thin: true, rows: rows.filter(([start]) => differ(start)) });
  }
  if (track) {
    const rows = [];
    track.states.forEach((state, frame) => {
      if (rows.at(-1)?.[2] !== STATES[state]) rows.push([track.edges[frame] + offsetMs, 0, STATES[state]]);
      rows.at(-1)[1] = track.edges[frame + 1] + offsetMs;
    });
    lanes.push({ label: "Tracking", thin: true, rows });
  }
  return lanes;
}

export class Timeline {
  #root;
  #endMs;
  #readouts = [];

  constructor(root, lanes, videoEndMs, onSeek) {
    this.#root = root;
    root.replaceChildren();
    this.#endMs = Math.max(1, videoEndMs, ...lanes.map((lane) => lane.rows?.at(-1)?.[1] ?? 0));
    this.#addLane("", "ruler", this.#ticks(), onSeek);
    for (const lane of lanes) {
      const readout = this.#addLane(lane.label, lane.thin ? "thin" : lane.kind, [this.#drawing(lane)], onSeek);
      if (!lane.thin) this.#readouts.push([readout, lane.readout ?? ((ms) => codeAt(lane.rows, ms) ?? "not coded")]);
    }
  }

  moveTo(ms) {
    this.#root.style.setProperty("--playhead", `${(100 * Math.max(ms, 0)) / this.#endMs}%`);
    for (const [readout, textAt] of this.#readouts) readout.textContent = textAt(ms);
  }

  #addLane(label, look, content, onSeek) {
    const lane = element("div", { className: `lane ${look}` }, ...content);
    const seek = (event) => {
      const box = lane.getBoundingClientRect();
      onSeek((this.#endMs * (event.clientX - box.left)) / box.width);
    };
    lane.addEventListener("pointerdown", (event) => {
      lane.setPointerCapture(event.pointerId);
      seek(event);
    });
    lane.addEventListener("pointermove", (event) => lane.hasPointerCapture(event.pointerId) && seek(event));
    const readout = element("span", { className: "now" });
    this.#root.append(element("span", { className: "name", title: label }, label), lane, readout);
    return readout;
  }

  #ticks() {
    const step = tickStep(Math.max(1000, this.#endMs / 10));
    return Array.from({ length: Math.ceil((0.96 * this.#endMs) / step) }, (unused, n) => {
      const tick = element("span", {}, clock(n * step));
      tick.style.left = `${(100 * n * step) / this.#endMs}%`;
      return tick;
    });
  }

  /** One path for each class, so that thousands of intervals cost little. Units are thousandths of the lane. */
  #drawing(lane) {
    const drawing = document.createElementNS(SVG, "svg");
    drawing.setAttribute("viewBox", "0 0 1000 1");
    drawing.setAttribute("preserveAspectRatio", "none");
    const x = (ms) => ((1000 * ms) / this.#endMs).toFixed(3);
    for (const [name, outline] of Object.entries(lane.paths?.(x) ?? codePaths(lane.rows, x))) {
      const path = drawing.appendChild(document.createElementNS(SVG, "path"));
      path.setAttribute("class", name);
      path.setAttribute("d", outline);
    }
    return drawing;
  }
}

function codePaths(rows, x) {
  const paths = {};
  for (const [start, end, code] of rows) paths[code] = `${paths[code] ?? ""}M${x(start)} 0H${x(end)}V1H${x(start)}Z`;
  return paths;
}
