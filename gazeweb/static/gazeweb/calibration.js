// Uploads a calibration set. Its files go as one, joined end to end, so that thousands of images resume together.
import { byId } from "./elements.js";
import { submit } from "./forms.js";
import { uploadFile, uploading } from "./uploads.js";

const form = byId("add-set");
const pathOf = (file) => file.webkitRelativePath || file.name;

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (uploading()) return;
  const files = [...byId("set-folder").files, ...byId("set-files").files];
  files.sort((one, other) => (pathOf(one) < pathOf(other) ? -1 : 1));
  const body = new FormData(form);
  body.set("listing", JSON.stringify(files.map((file) => [pathOf(file), file.size])));
  const added = await submit(form, body);
  if (!added) return;

  const lastModified = files.reduce((latest, file) => Math.max(latest, file.lastModified), 0);
  const bundle = new File(files, "calibration", { lastModified });
  const title = `${body.get("name")}: ${files.length} ${files.length > 1 ? "files" : "file"}`;
  if (await uploadFile(bundle, { endpoint: added.uploads, title })) location.assign(added.page);
});
