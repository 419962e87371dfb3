// Zooms a camera's picture into a face, with the wheel, a drag or the keyboard.
const STEPS = [1, 2, 3.5];

export class Lens {
  scale = 1;

  /** `data-face` gives where the face is, in fractions of the picture. */
  constructor(video) {
    this.video = video;
    this.centre = JSON.parse(video.dataset.face) ?? [0.5, 0.5];
    const screen = video.parentElement;
    screen.addEventListener("wheel", (event) => {
      event.preventDefault();
      if (this.scale === 1 && event.deltaY < 0) this.centre = this.#under(event);
      this.#set(this.scale * Math.exp(-event.deltaY / 400));
    });
    screen.addEventListener("dblclick", (event) => {
      if (this.scale === 1) this.centre = this.#under(event);
      this.#set(this.scale === 1 ? STEPS[1] : 1);
    });
    screen.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      const [width, height] = this.#size;
      if (buttons) this.pan(-movementX / width, -movementY / height);
    });
    new ResizeObserver(() => this.#set(this.scale)).observe(screen);
  }

  next() {
    this.#set(STEPS.find((step) => step > this.scale) ?? 1);
  }

  pan(...by) {
    this.centre = this.centre.map((at, axis) => Math.min(Math.max(at + by[axis] / this.scale, 0), 1));
    this.#set(this.scale);
  }

  /** The picture's size before zooming. It is centred in the element, with bars where its shape differs. */
  get #size() {
    const { clientWidth, clientHeight, videoWidth, videoHeight } = this.video;
    const fit = Math.min(clientWidth / videoWidth, clientHeight / videoHeight);
    return [fit * videoWidth, fit * videoHeight];
  }

  #under(event) {
    const box = this.video.parentElement.getBoundingClientRect();
    const from = [event.clientX - box.left - box.width / 2, event.clientY - box.top - box.height / 2];
    return this.#size.map((side, axis) => 0.5 + from[axis] / side);
  }

  #set(scale) {
    this.scale = Math.min(Math.max(scale, 1), 8);
    const frame = [this.video.clientWidth, this.video.clientHeight];
    const [x, y] = this.#size.map((side, axis) => {
      const slack = Math.max(0, (this.scale * side - frame[axis]) / 2);
      return Math.min(Math.max(this.scale * side * (0.5 - this.centre[axis]), -slack), slack);
    });
    this.video.parentElement.style.setProperty("--lens", `translate(${x}px, ${y}px) scale(${this.scale})`);
  }
}
