// The study page's form: adds a visit without leaving the page, so that earlier uploads go on.
import { byId, element } from "./elements.js";
import { uploading, uploadVideo } from "./uploads.js";

const form = byId("add-visit");
const refresh = () => document.body.dispatchEvent(new Event("changed-study"));

function show(kind, lines) {
  byId("form-messages").replaceChildren(...lines.map((line) => element("p", { className: `notice ${kind}` }, line)));
}

async function addVisit() {
  try {
    const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
    return await response.json();
  } catch {
    return { errors: ["The visit was not added. Check that gazeweb is running and that you are still signed in."] };
  }
}

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = form.querySelector("button");
  const [video] = byId("video-file").files;
  const person = form.elements.person.value;
  button.disabled = true;
  const added = await addVisit();
  button.disabled = false;
  if (added.errors) return show("error", added.errors);

  show("success", [[`Added ${added.visit}.`, ...added.notes].join(" ")]);
  const lab = form.elements.lab.value;
  form.reset();
  form.elements.lab.value = lab;
  form.elements.pseudonym.focus();
  refresh();
  if (video) {
    const sent = uploadVideo(video, { endpoint: added.uploads, person, title: `${added.visit}: ${video.name}` });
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
