export function clock(ms) {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

export function preciseClock(ms) {
  return ms < 0 ? `−${preciseClock(-ms)}` : `${clock(ms)}.${String(ms % 1000).padStart(3, "0")}`;
}
