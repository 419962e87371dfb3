// A recording's head and gaze angles: a trace for each on the timeline, and an arrow on the face.

const isOutside = (angle, value) => value < angle.low || value > angle.high;

export class Angles {
  static async load(url) {
    return Object.assign(new Angles(), await (await fetch(url)).json());
  }

  /** Lanes for the timeline. Each draws itself with `x`, which places a time from 0 to 1000, and y from 0 to 1. */
  lanes(frames) {
    return this.angles.map((angle) => ({
      label: angle.label,
      kind: "trace",
      paths: (x) => tracePaths(angle, (frame) => x(frames.middle(frame))),
      readout: (ms) => {
        const value = angle.values[frames.at(ms)];
        return value === null ? "none" : `${value.toFixed(1).replace("-", "−")}°${isOutside(angle, value) ? " outside" : ""}`;
      },
    }));
  }

  get outsideSentence() {
    const frames = [...this.angles[0].values.keys()].filter((frame) => this.angles[0].values[frame] !== null);
    const outside = frames.filter((frame) => this.angles.some((angle) => isOutside(angle, angle.values[frame])));
    if (!outside.length) return "All values lie within the calibrated range.";
    return `In ${outside.length} of ${frames.length} frames a value lies outside the calibrated range, where the error is not known.`;
  }

  /** Where the gaze points in this frame, or else the head: a step across the picture, of length up to 1. */
  direction(frame) {
    const part = this.angles.some((angle) => angle.key.startsWith("gaze")) ? "gaze" : "head";
    const own = this.angles.filter((angle) => angle.key.startsWith(part));
    if (own[0].values[frame] === null) return null;
    const radians = (axis) => ((own.find((angle) => angle.key.endsWith(axis))?.values[frame] ?? 0) * Math.PI) / 180;
    const [yaw, pitch] = [radians("yaw"), radians("pitch")];
    const outside = own.some((angle) => isOutside(angle, angle.values[frame]));
    return { x: Math.sin(yaw) * Math.cos(pitch), y: -Math.sin(pitch), outside };
  }
}

function tracePaths(angle, xOf) {
  const reach = 1.1 * angle.values.reduce((most, value) => Math.max(most, Math.abs(value)), Math.max(-angle.low, angle.high, 1));
  const y = (value) => (0.5 - value / (2 * reach)).toFixed(3);
  const paths = { range: `M0 ${y(angle.high)}H1000V${y(angle.low)}H0Z`, inside: "", outside: "" };
  angle.values.forEach((value, frame) => {
    if (value === null) return;
    const from = (angle.values[frame - 1] ?? null) === null ? frame : frame - 1;
    paths[isOutside(angle, value) ? "outside" : "inside"] += `M${xOf(from)} ${y(angle.values[from])}L${xOf(frame)} ${y(value)}`;
  });
  return paths;
}
