// The same as `fingerprint` on the server, so that a repeat is known before it is sent.
const PIECES = 16;
const PIECE_BYTES = 2 ** 18;

export async function fingerprint(file) {
  const pieces = Array.from({ length: PIECES }, (unused, piece) => {
    const start = Math.floor((Math.max(0, file.size - PIECE_BYTES) * piece) / (PIECES - 1));
    return file.slice(start, start + PIECE_BYTES);
  });
  const digest = await crypto.subtle.digest("SHA-256", await new Blob([String(file.size), ...pieces]).arrayBuffer());
  return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
