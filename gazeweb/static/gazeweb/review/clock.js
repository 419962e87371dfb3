export function clock(ms) {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function preciseClock(ms) {
  return ms < 0 ? `−${preciseClock(-ms)}` : `${clock(ms)}.${String(ms % 1000).padStart(3, "0")}`;
}

const TICK_SECONDS = [0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 21600];

/** A round number of milliseconds between two marks of a ruler. */
export function tickStep(leastMs) {
  return 1000 * (TICK_SECONDS.find((seconds) => 1000 * seconds >= leastMs) ?? TICK_SECONDS.at(-1));
}
