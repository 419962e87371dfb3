// Paints a paused video's frame on a canvas above it. On a busy machine, Chromium can drop the picture that a seek brings,
// and leave the one from before on screen for as long as nothing moves.
import { element } from "../elements.js";

export function paintStills(video) {
  const still = element("canvas", { className: "still", hidden: true, ariaHidden: "true" });
  const paint = () => {
    if (!video.paused) still.hidden = true;
    else if (video.readyState >= video.HAVE_CURRENT_DATA) {
      Object.assign(still, { width: video.videoWidth, height: video.videoHeight, hidden: false });
      still.getContext("2d").drawImage(video, 0, 0, still.width, still.height);
    }
  };
  // A seek can end a moment before its frame is there, so each new frame is painted too.
  const presented = () => {
    video.requestVideoFrameCallback(presented);
    paint();
  };
  video.after(still);
  for (const event of ["play", "seeked"]) video.addEventListener(event, paint);
  presented();
}
