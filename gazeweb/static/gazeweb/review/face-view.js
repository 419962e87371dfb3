// Draws the fitted mesh over the video, the face close up, and the eye patch.
import { byId } from "../elements.js";
import { PATCH, STATES } from "./track-data.js";

const LOOKS = {
  usable: { colour: "#4dffc3", text: "Eyes seen" },
  turned: { colour: "#d3a6ff", text: "Turned away" },
  covered: { colour: "#ffffff", text: "Eyes hidden" },
  absent: { colour: "#ffffff", text: "No face" },
};
const OVERLAY_WIDTH = 1400;

export class FaceView {
  #video;
  #track;
  #angles;
  #frame = 0;

  constructor(video, track, angles) {
    this.#angles = angles;
    this.#video = video;
    this.#track = track;
    Object.assign(byId("mesh"), { width: OVERLAY_WIDTH, height: (OVERLAY_WIDTH * track.height) / track.width });
    byId("show-mesh").addEventListener("change", () => this.show(this.#frame));
  }

  async show(frame) {
    this.#frame = frame;
    const [overlay, closeUp, eyes] = ["mesh", "close-up", "patch"].map((id) => byId(id).getContext("2d"));
    const look = LOOKS[STATES[this.#track.states[frame]]];
    byId("frame-state").textContent = look.text;
    for (const context of [overlay, closeUp, eyes]) context.reset();
    const { shape, patch } = await this.#track.face(frame);
    if (frame !== this.#frame || Number.isNaN(shape[0])) return;

    overlay.scale(OVERLAY_WIDTH / this.#track.width, OVERLAY_WIDTH / this.#track.width);
    this.#drawMesh(overlay, shape, look.colour, 2.2);
    frameFace(closeUp, shape);
    closeUp.drawImage(this.#video, 0, 0, this.#track.width, this.#track.height);
    this.#drawMesh(closeUp, shape, look.colour, 2);
    const direction = this.#angles?.direction(frame);
    if (direction) for (const context of [overlay, closeUp]) drawArrow(context, shape, direction);
    const pixels = eyes.createImageData(PATCH.width, PATCH.height);
    patch.forEach((grey, n) => pixels.data.set([grey, grey, grey, 255], 4 * n));
    eyes.putImageData(pixels, 0, 0);
  }

  #drawMesh(context, shape, colour, width) {
    if (!byId("show-mesh").checked) return;
    context.beginPath();
    for (const line of this.#track.lines) {
      // A shape's whole numbers are pixel centres, and a canvas's are pixel corners.
      line.forEach((point, n) => context[n ? "lineTo" : "moveTo"](shape[2 * point] + 0.5, shape[2 * point + 1] + 0.5));
    }
    Object.assign(context, { strokeStyle: colour, lineJoin: "round", lineWidth: width / context.getTransform().a });
    context.stroke();
  }
}

/** From between the eyes, whose twelve points come first in a shape. */
function drawArrow(context, shape, { x, y, outside }) {
  const [left, top] = [0, 1].map((axis) => shape.slice(0, 24).reduce((sum, value, n) => sum + (n % 2 === axis) * value, 0) / 12);
  const span = Math.hypot(shape[12] - shape[0], shape[13] - shape[1]);
  const [length, head] = [2.2 * span * Math.hypot(x, y), 0.12 * span];
  context.save();
  context.translate(left, top);
  context.rotate(Math.atan2(y, x));
  Object.assign(context, { strokeStyle: outside ? "#ff5a3c" : "#ffd23f", lineWidth: span / 22, lineCap: "round" });
  context.stroke(new Path2D(`M0 0H${length}m${-head} ${-head * 0.7}L${length} 0l${-head} ${head * 0.7}`));
  context.restore();
}

function frameFace(context, shape) {
  const [xs, ys] = [0, 1].map((axis) => shape.filter((value, n) => n % 2 === axis));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const scale = context.canvas.height / (1.35 * Math.max(right - left, bottom - top));
  context.translate(context.canvas.width / 2, context.canvas.height / 2);
  context.scale(scale, scale);
  context.translate(-(left + right) / 2, -(top + bottom) / 2);
}
