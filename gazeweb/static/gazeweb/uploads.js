// Sends files in pieces. An upload that breaks off goes on by itself, or when the same file is chosen again.
import { byId, element } from "./elements.js";
import { csrfToken, post } from "./forms.js";

const PIECE_BYTES = 16 * 2 ** 20;
const RETRY_AFTER_MS = [0, 1000, 3000, 5000, ...Array(30).fill(10000)];
let underWay = 0;

export const uploading = () => underWay > 0;

addEventListener("beforeunload", (event) => uploading() && event.preventDefault());

/** Shows the upload in the page's list. Resolves to true once the file is stored. A video comes with its `person`. */
export async function uploadFile(file, { endpoint, person = "", title }) {
  const state = element("span", { className: "hint" });
  const bar = element("progress", { value: 0 });
  const item = element("li", {}, element("span", {}, title), state, bar);
  byId("uploads").append(item);
  underWay += 1;
  try {
    const trackLocation = await sendFile(file, endpoint, person, (share) => {
      bar.value = share;
      state.textContent = `${Math.floor(100 * share)}%`;
    });
    if (trackLocation) await post(trackLocation); // If this is lost, the next run tracks the video.
    item.remove();
    return true;
  } catch (error) {
    bar.remove();
    state.className = "wrong";
    state.textContent = error.message;
    return false;
  } finally {
    underWay -= 1;
  }
}

function reason(error) {
  const answer = error.originalResponse;
  if (answer?.getHeader("Tus-Resumable")) return answer.getBody();
  return "the connection was lost. Send the same file again in just the same way, and it goes on from where it stopped";
}

/** Resolves to the address that starts a video's tracking. */
export function sendFile(file, endpoint, person, onProgress) {
  let trackLocation;
  return new Promise((resolve, reject) => {
    const upload = new tus.Upload(file, {
      endpoint,
      headers: { "X-CSRFToken": csrfToken() },
      onSuccess: () => resolve(trackLocation),
      onError: (error) => reject(new Error(`Not uploaded: ${reason(error)}.`)),
      chunkSize: PIECE_BYTES,
      retryDelays: RETRY_AFTER_MS,
      metadata: { filename: file.name, person },
      removeFingerprintOnSuccess: true,
      fingerprint: async () => ["tus", endpoint, person, file.name, file.size, file.lastModified].join("/"),
      // The library gives up at once when the browser reports being offline, which is when waiting helps most.
      onShouldRetry: (error) => {
        const status = error.originalResponse?.getStatus() ?? 0;
        return status < 400 || status >= 500 || status === 409;
      },
      onProgress: (sent, total) => onProgress(sent / total),
      onAfterResponse: (request, response) => {
        trackLocation = response.getHeader("Track-Location");
      },
    });
    upload.findPreviousUploads().then(([earlier]) => {
      if (earlier) upload.resumeFromPreviousUpload(earlier);
      upload.start();
    });
  });
}
