// A track's frame times and states, and its shapes and eye patches, which are fetched a chunk at a time.

export const STATES = ["absent", "usable", "turned", "covered"];
export const PATCH = { width: 100, height: 30 };
const CHUNKS_KEPT = 12;

export class TrackData {
  #chunks = new Map();

  static async load(url) {
    return Object.assign(new TrackData(), { url }, await (await fetch(url)).json());
  }

  get frames() {
    return this.states.length;
  }

  /** The frame's shape, as x and y in turn, and its eye patch. */
  async face(frame) {
    const number = Math.floor(frame / this.chunkFrames);
    const bytes = await this.#chunk(number);
    if ((number + 1) * this.chunkFrames < this.frames) this.#chunk(number + 1).catch(() => {});
    const row = frame % this.chunkFrames;
    const shapeBytes = 8 * this.points;
    const patchBytes = PATCH.width * PATCH.height;
    const rows = bytes.byteLength / (shapeBytes + patchBytes);
    return {
      shape: new Float32Array(bytes, row * shapeBytes, 2 * this.points),
      patch: new Uint8Array(bytes, rows * shapeBytes + row * patchBytes, patchBytes),
    };
  }

  #chunk(number) {
    if (!this.#chunks.has(number)) {
      if (this.#chunks.size >= CHUNKS_KEPT) this.#chunks.delete(this.#chunks.keys().next().value);
      const fetched = fetch(`${this.url}${number}/`, { redirect: "error" }).then((response) => {
        if (!response.ok) throw new Error(`The track could not be loaded (${response.status})`);
        return response.arrayBuffer();
      });
      fetched.catch(() => this.#chunks.delete(number));
      this.#chunks.set(number, fetched);
    }
    return this.#chunks.get(number);
  }
}
