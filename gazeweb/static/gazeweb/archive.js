// Uploads a whole folder: asks the server what each file may be, lets the user correct that, and sends them in turn.
import { fingerprint } from "./archive/fingerprint.js";
import { chosenFiles, droppedFiles } from "./archive/folder.js";
import { Table } from "./archive/table.js";
import { byId, element } from "./elements.js";
import { post, showMessages } from "./forms.js";
import { sendFile } from "./uploads.js";

const manifests = JSON.parse(byId("manifests").textContent);
const form = byId("archive");
const VISITS_AT_ONCE = 2;
let files, table;
let busy = false;

addEventListener("beforeunload", (event) => busy && event.preventDefault());
byId("folder").addEventListener("change", (event) => propose(chosenFiles(event.target)));
byId("lab").addEventListener("change", () => files && propose(files));
byId("id_consent").addEventListener("change", (event) => table.giveConsent(event.target.value));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", async (event) => {
  event.preventDefault();
  if (!busy) propose(await droppedFiles(event.dataTransfer));
});

async function propose(chosen) {
  files = chosen;
  byId("proposal").hidden = true;
  const prints = new Map();
  for (const [path, file] of files) {
    showMessages("", [`Looking at file ${prints.size + 1} of ${files.size}…`]);
    prints.set(path, await fingerprint(file).catch(() => ""));
  }
  const listing = [...files].map(([path, file]) => ({ path, size: file.size, fingerprint: prints.get(path) }));
  const named = [...files.keys()].filter((path) => manifests.includes(path.split("/").at(-1).toLowerCase()));
  const [path] = named.sort((one, other) => one.length - other.length);
  const manifest = path ? { manifest_path: path, manifest: files.get(path) } : {};
  const answer = await post(form.dataset.propose, { lab: byId("lab").value, files: JSON.stringify(listing), ...manifest });
  showMessages("error", answer.errors ?? (answer.rows.length ? [] : ["It holds no video and no coding."]));
  if (!answer.rows?.length) return;

  table = new Table(answer.rows.map((row) => ({ ...row, fingerprint: prints.get(row.path) ?? "" })));
  byId("source").textContent = path ? `This is what ${path} says.` : "This is what the names suggest. Please check each row.";
  byId("others").hidden = !answer.others.length;
  byId("others").querySelector("summary").textContent = `${answer.others.length} other ${answer.others.length > 1 ? "files are" : "file is"} left out`;
  byId("others").querySelector("p").textContent = answer.others.join(", ");
  byId("id_consent").value = "";
  byId("proposal").hidden = false;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const rows = table.rows.filter((row) => row.include && !row.done);
  const saved = byId("saved")?.value ?? "";
  const sent = (row) => ({ ...row, details: { ...row.details, saved: row.details.saved || saved } });
  busy = byId("editable").disabled = true;
  const laid = await post(form.action, { lab: byId("lab").value, rows: JSON.stringify(rows.map(sent)) });
  showMessages("error", laid.errors ?? []);
  rows.forEach((row, n) => table.say(row, laid.faults?.[n] ? "wrong" : "hint", laid.faults?.[n] ?? (laid.errors ? row.note : "Waiting")));
  if (laid.errors) byId("rows").querySelector(".wrong")?.scrollIntoView({ block: "center" });
  else await upload(rows.map((row, n) => ({ row, about: sent(row), ...laid.rows[n] })));
  busy = byId("editable").disabled = false;
});

async function upload(jobs) {
  // The infant's camera goes first, since the others are lined up with the first. Codings follow their videos.
  const rank = ({ row }) => (row.kind === "coding" ? 2 : Number(row.person === "parent"));
  const visits = [...Map.groupBy(jobs.toSorted((one, other) => rank(one) - rank(other)), (job) => job.uploads).values()];
  let ended = 0;
  const work = async () => {
    for (let visit; (visit = visits.shift()); ) {
      for (const job of visit) {
        showMessages("", [`${ended} of ${jobs.length} files are done. Keep this page open.`]);
        await (job.row.kind === "video" ? sendVideo(job) : sendCoding(job)).then(
          () => (job.row.done = true),
          (error) => table.say(job.row, "wrong", error.message),
        );
        ended += 1;
      }
    }
  };
  await Promise.all(Array.from({ length: VISITS_AT_ONCE }, work));
  const failed = jobs.filter((job) => !job.row.done).length;
  const outcome = `${jobs.length - failed} of ${jobs.length} files have arrived.`;
  showMessages(failed ? "warning" : "success", [failed ? `${outcome} Upload again to try the others.` : outcome]);
  document.body.dispatchEvent(new Event("changed-imports"));
}

async function ask(url, values) {
  const answer = await post(url, values);
  if (answer.errors) throw new Error(answer.errors.join(" "));
  return answer;
}

async function sendVideo({ row, about, settle, uploads }) {
  const settled = async () => (await ask(settle, { row: JSON.stringify(about) })).recordings;
  row.recordings = await settled();
  if (!row.recordings.length) {
    const person = row.person === "parent" ? "parent" : "infant";
    await sendFile(files.get(row.path), uploads, person, (share) => table.say(row, "hint", `Uploading, ${Math.floor(100 * share)}%`));
    row.recordings = await settled();
    if (!row.recordings.length) throw new Error("The file changed while it was being sent. Choose the folder again.");
  }
  for (const { track } of row.recordings) await post(track);
  table.say(row, "right", "Uploaded");
}

async function sendCoding({ row, about, settle }) {
  const same = (name) => (other) => other[name].trim().toLowerCase() === row[name].trim().toLowerCase();
  const videos = table.rows.filter((each) => each.kind === "video" && each.include).filter(same("dyad")).filter(same("visit"));
  const named = videos.filter((video) => video.path === row.details.video);
  if ((named.length ? named : videos).some((video) => !video.done)) throw new Error("Not sent, since its video has not arrived.");
  const recording = named.flatMap((video) => video.recordings).find((each) => each.person === row.person)?.id;
  const answer = await ask(settle, { row: JSON.stringify({ ...about, recording }), coding: files.get(row.path) });
  const state = answer.page ? element("a", { href: answer.page, target: "_blank" }, answer.state) : answer.state;
  table.say(row, answer.page ? "hint" : "right", state, ". ", answer.notes.join(" "));
}
