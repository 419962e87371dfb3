// Tells the coder what is saved, and hands the work in.
import { byId, element } from "../elements.js";
import { clock } from "../review/clock.js";

const TROUBLE = {
  offline: "gazeweb cannot be reached. Go on coding: your edits are kept in this browser, and sent when it is back.",
  "signed-out": "You have been signed out. Your edits are kept in this browser. Reload this page and sign in, and they are sent.",
  conflict: "This coding was changed in another window, so this one is out of date. Its last edits are kept apart, under History. Reload to go on.",
  moved: "This coding is now open in another tab, which has taken over. Reload to go on here instead.",
  closed: "This assignment has been cancelled, or its video is no longer open to you.",
};
const KEPT_APART = "Some edits in this browser had not been sent when the coding was changed elsewhere. They are kept apart, under History.";

export function showSaving(saver, conflict) {
  const show = () => {
    const waiting = saver.stopped ? 0 : saver.queue.length;
    const badge = byId("saving");
    badge.textContent = saver.stopped ? "Not editing" : waiting ? `${waiting} edit${waiting > 1 ? "s" : ""} not saved yet` : "Saved";
    badge.className = `badge ${saver.state === "saved" ? "good" : saver.state === "saving" ? "busy" : "warn"}`;
    const trouble = TROUBLE[saver.state] ?? (conflict ? KEPT_APART : "");
    Object.assign(byId("trouble"), { textContent: trouble, hidden: !trouble });
  };
  saver.addEventListener("state", show);
  show();
}

export function offerHandIn(editor, saver, guide, room) {
  const form = byId("handing").querySelector("form");
  byId("hand-in").addEventListener("click", async () => {
    if (saver.stopped) return;
    editor.rig.play(0);
    editor.close();
    const { draft, span } = editor;
    const odd = draft.looks.find((row) => !room.codes.some(({ code }) => code === row[2]));
    if (odd) editor.select(odd, { show: true });
    const saved = await saver.flush();
    const codedMs = draft.looks.reduce((sum, row) => sum + Math.max(0, Math.min(row[1], span[1]) - Math.max(row[0], span[0])), 0);
    const uncodedMs = span[1] - span[0] - codedMs;
    const obstacle = !saved ? "Your last edits are not saved yet. Try again when they are."
      : odd ? "The selected look needs one of the codes. Give it one, or delete it."
      : !draft.looks.length && room.task !== "episodes" && "Nothing is coded yet.";
    const left = guide?.left.length;
    const remarks = [
      room.task !== "episodes" && (uncodedMs > 0 ? `${uncodedMs < 1000 ? `${uncodedMs} ms` : clock(uncodedMs)} of ${clock(span[1] - span[0])} is not coded.` : "Every frame is coded."),
      left && (room.task === "consensus" ? `${left} disagreements are left, and keep the first coder’s code.` : byId("guide-left").textContent),
      room.afterwards,
    ];
    byId("handing-text").replaceChildren(...(obstacle ? [obstacle] : remarks.filter(Boolean)).map((line) => element("p", {}, line)));
    form.elements.revision.value = saver.revision;
    form.querySelector(".primary").hidden = Boolean(obstacle);
    byId("handing").showModal();
  });
}
