// The room's timeline. It is drawn on a canvas, so that zooming and following cost the same for any length of coding.
import { clock, preciseClock, tickStep } from "../review/clock.js";
import { reaching, rowAt } from "./draft.js";

const [LEFT, RULER, GAP, GRIP] = [112, 22, 4, 6];
const [INK, SOFT, LINE, EMPTY] = ["#1d2733", "#5b6775", "#b9c1cb", "#f0f2f5"];
const NARROWEST_MS = 400;

export class Strip {
  #drag = null;
  #asked = false;

  /** `lanes()` gives each lane's label, height, rows and `colour(row)`. The one marked `own` can be edited. */
  constructor(canvas, editor, lanes, { editable, highlight }) {
    Object.assign(this, { canvas, editor, lanes, editable, highlight, rig: editor.rig });
    this.whole = [Math.min(0, this.rig.frames.start(0)), Math.max(this.rig.frames.endMs, editor.draft.looks.at(-1)?.[1] ?? 0)];
    this.view = [...editor.span];
    new ResizeObserver(() => this.redraw()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#move(event));
    canvas.addEventListener("pointerup", () => this.#release());
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get #width() {
    return this.canvas.clientWidth - LEFT;
  }

  #x(ms) {
    return LEFT + (this.#width * (ms - this.view[0])) / (this.view[1] - this.view[0]);
  }

  #ms(x) {
    return this.view[0] + ((x - LEFT) * (this.view[1] - this.view[0])) / this.#width;
  }

  zoom(factor, aroundMs = this.rig.frames.middle(this.rig.target)) {
    const length = this.view[1] - this.view[0];
    const wanted = Math.min(Math.max(length / factor, NARROWEST_MS), this.whole[1] - this.whole[0]);
    this.#show(aroundMs - ((aroundMs - this.view[0]) * wanted) / length, wanted);
  }

  /** Turns the page when the playhead leaves it. */
  follow() {
    const [ms, length] = [this.rig.frames.middle(this.rig.frame), this.view[1] - this.view[0]];
    if (!this.#drag && (ms < this.view[0] || ms > this.view[1])) this.#show(ms - length * (ms < this.view[0] ? 0.5 : 0.2), length);
    else this.redraw();
  }

  #show(from, length) {
    const start = Math.max(this.whole[0], Math.min(from, this.whole[1] - length));
    this.view = [start, start + length];
    this.redraw();
  }

  redraw() {
    if (this.#asked) return;
    this.#asked = true;
    requestAnimationFrame(() => {
      this.#asked = false;
      this.#draw();
    });
  }

  #draw() {
    const { canvas, editor } = this;
    const lanes = this.lanes();
    const height = lanes.reduce((sum, lane) => sum + lane.height + GAP, RULER);
    canvas.style.height = `${height}px`;
    const size = [canvas.clientWidth, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const pen = canvas.getContext("2d");
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
    this.#ruler(pen);
    let top = RULER;
    for (const lane of lanes) {
      if (lane.own) this.own = [top, top + lane.height];
      this.#lane(pen, lane, top);
      top += lane.height + GAP;
    }
    const box = (from, to, y, tall) => [this.#x(from), y, this.#x(to) - this.#x(from), tall];
    const ownBox = (from, to) => box(from, to, this.own[0], this.own[1] - this.own[0]);
    pen.rect(LEFT, 0, this.#width, height);
    pen.clip();
    const { open, selected, span } = editor;
    if (open) {
      Object.assign(pen, { globalAlpha: 0.55, fillStyle: lanes.find((lane) => lane.own).colour(open) });
      pen.fillRect(...ownBox(open[1], editor.reach(open, editor.here[1])));
    }
    Object.assign(pen, { globalAlpha: 0.7, fillStyle: "#fff" });
    for (const outside of [[this.view[0], span[0]], [span[1], this.view[1]]].filter(([from, to]) => from < to)) pen.fillRect(...box(...outside, RULER, height));
    Object.assign(pen, { globalAlpha: 1, strokeStyle: INK, fillStyle: INK, lineWidth: 2 });
    if (selected) pen.strokeRect(...ownBox(selected[0], selected[1]));
    if (this.highlight()) {
      pen.strokeStyle = "#b3261e";
      pen.strokeRect(...box(...this.highlight().slice(0, 2), RULER - 1, height - RULER - 1));
    }
    pen.fillRect(this.#x(this.#drag?.ms ?? this.rig.frames.middle(this.rig.frame)) - 1, 4, 2, height);
  }

  #ruler(pen) {
    const step = tickStep(((this.view[1] - this.view[0]) * 90) / this.#width);
    for (let ms = Math.max(0, Math.ceil(this.view[0] / step) * step); ms < this.view[1]; ms += step) {
      pen.fillStyle = LINE;
      pen.fillRect(this.#x(ms), 6, 1, RULER - 6);
      pen.fillStyle = SOFT;
      pen.fillText(step < 1000 ? preciseClock(ms) : clock(ms), this.#x(ms) + 4, 12);
    }
  }

  #lane(pen, { label, height, rows, colour, text }, top) {
    pen.fillStyle = SOFT;
    pen.fillText(label.length > 17 ? `${label.slice(0, 16)}…` : label, 0, top + height / 2, LEFT - 8);
    pen.fillStyle = EMPTY;
    pen.fillRect(LEFT, top, this.#width, height);
    const [first, end] = reaching(rows, ...this.view);
    const [width, x] = [this.#width, (ms) => LEFT + Math.min(Math.max(scale * (ms - this.view[0]), 0), width)];
    const scale = width / (this.view[1] - this.view[0]);
    for (let n = first, drawnTo = -1; n < end; n++) {
      const [from, to] = [x(rows[n][0]), x(rows[n][1])];
      if (to <= drawnTo) continue; // It lies within a pixel that has been drawn.
      drawnTo = Math.max(to, from + 1);
      pen.fillStyle = colour(rows[n]);
      pen.fillRect(from, top, to - from > 5 ? to - from - 1 : Math.max(to - from, text === undefined ? 1 : 2), height);
      if (text && to - from > 30 && pen.measureText(rows[n][2]).width < to - from - 8) {
        pen.fillStyle = text(rows[n]);
        pen.fillText(rows[n][2], from + 4, top + height / 2);
      }
    }
  }

  /** The look and the edge of it that the pointer is on. The selected look's edge goes first. */
  #edgeAt({ offsetX, offsetY }) {
    if (!this.editable() || offsetY < this.own[0] || offsetY > this.own[1]) return null;
    const rows = this.editor.draft.looks;
    const near = rows.slice(...reaching(rows, this.#ms(offsetX - GRIP), this.#ms(offsetX + GRIP)));
    const edges = near.flatMap((row) => [0, 1].map((edge) => ({ row, edge, far: Math.abs(this.#x(row[edge]) - offsetX) })));
    const gripped = edges.filter(({ row, far }) => far <= GRIP && this.#x(row[1]) - this.#x(row[0]) > GRIP);
    return gripped.sort((one, other) => one.far - other.far)[0] ?? null;
  }

  #press(event) {
    if (event.offsetX < LEFT) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.#drag = this.#edgeAt(event) ?? {};
    const onOwn = event.offsetY >= this.own[0] && event.offsetY <= this.own[1];
    if (onOwn) this.editor.select(this.#drag.row ?? rowAt(this.editor.draft.looks, this.#ms(event.offsetX)));
    if (!this.#drag.row) this.rig.seek(this.#ms(event.offsetX));
  }

  #move(event) {
    if (!this.#drag) {
      this.canvas.style.cursor = this.#edgeAt(event) ? "ew-resize" : "pointer";
      return;
    }
    const { frames } = this.rig;
    const ms = this.#ms(event.offsetX);
    if (this.#drag.row) this.#drag.ms = ms >= frames.middle(frames.count - 1) ? frames.endMs : frames.start(frames.firstFrom(ms));
    this.rig.seek(this.#drag.ms ?? ms);
    this.redraw();
  }

  #release() {
    const { row, edge, ms } = this.#drag ?? {};
    this.#drag = null;
    if (ms !== undefined && this.editor.draft.looks.includes(row)) this.editor.moveEdge(row, edge, ms);
    this.redraw();
  }

  #wheel(event) {
    event.preventDefault();
    const length = this.view[1] - this.view[0];
    const sideways = event.shiftKey ? event.deltaY : event.deltaX;
    if (Math.abs(sideways) >= Math.abs(event.deltaY)) this.#show(this.view[0] + (sideways * length) / this.#width, length);
    else this.zoom(Math.exp(-event.deltaY / 300), this.#ms(Math.max(event.offsetX, LEFT)));
  }
}
