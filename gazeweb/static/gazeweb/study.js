// The study page's form: adds a visit without leaving the page, so that earlier uploads go on.
import { byId } from "./elements.js";
import { showMessages, submit } from "./forms.js";
import { uploading, uploadFile } from "./uploads.js";

const form = byId("add-visit");
const refresh = () => document.body.dispatchEvent(new Event("changed-study"));

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [video] = byId("video-file").files;
  const person = form.elements.person.value;
  const added = await submit(form);
  if (!added) return;

  showMessages("success", [[`Added ${added.visit}.`, ...added.notes].join(" ")]);
  const lab = form.elements.lab.value;
  form.reset();
  form.elements.lab.value = lab;
  form.elements.pseudonym.focus();
  refresh();
  if (video) {
    const sent = uploadFile(video, { endpoint: added.uploads, person, title: `${added.visit}: ${video.name}` });
    holdRunButton();
    await sent;
    holdRunButton();
    refresh();
  }
});

/** A run takes the videos that have arrived when it starts, so it waits for those that are on their way. */
function holdRunButton() {
  const button = byId("start-run").querySelector("button");
  button.disabled = uploading();
  button.textContent = uploading() ? "Waiting for uploads…" : "Start a run";
}
