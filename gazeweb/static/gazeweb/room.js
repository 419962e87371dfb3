// The coding room: joins the cameras, the draft, its saving, the timeline and the keys.
import { byId } from "./elements.js";
import { preciseClock } from "./review/clock.js";
import { Rig } from "./review/rig.js";
import { Draft, rowAt } from "./room/draft.js";
import { Editor } from "./room/editor.js";
import { Guide } from "./room/guide.js";
import { offerHandIn, showSaving } from "./room/handing.js";
import { History } from "./room/history.js";
import { listen } from "./room/keys.js";
import { Lens } from "./room/lens.js";
import { LooksTable } from "./room/looks-table.js";
import { Saver } from "./room/saver.js";
import { Strip } from "./room/strip.js";

const RATES = [-4, -2, -1, -0.5, -0.25, -0.125, 0, 0.125, 0.25, 0.5, 1, 2, 4];
const room = JSON.parse(byId("room-data").textContent);
const videos = document.querySelectorAll(".cameras video");
const saver = await Saver.open(room.draftUrl, room.key);
const [rig, stored] = await Promise.all([Rig.of(videos), saver.load()]);
const { frames } = rig;
const draft = new Draft(stored.layers);
for (const patches of stored.unsent) draft.apply(patches);

// A span's ends move to the nearest frames, and to those that lie on the visit's clock.
const edge = (ms) => (ms >= frames.middle(frames.count - 1) ? frames.endMs : frames.start(frames.firstFrom(ms)));
const span = [Math.max(0, edge(room.span[0] ?? 0)), edge(room.span[1] ?? Infinity)];
const editor = new Editor(draft, rig, span);
const guide = room.stretches && !room.handedIn ? new Guide(editor, room.stretches, room.others) : null;
const editable = () => !room.handedIn && !saver.stopped;

const schemeOf = (row) => room.codes.find(({ code }) => code === row[2]);
const colour = (row) => schemeOf(row)?.colour ?? "#f4c7c3";
const text = (row) => schemeOf(row)?.ink ?? "#1d2733";
const history = new History(room.historyUrl, draft, () => strip.redraw());
const lanes = () => [
  ...(room.episodes.length ? [{ label: "Episodes", height: 18, rows: room.episodes, colour: () => "#cdd5de", text: () => "#1d2733" }] : []),
  { label: room.label, height: 36, rows: draft.looks, colour, text, own: true },
  ...(history.shown ? [{ label: history.shown.label, height: 20, rows: history.shown.layers.looks ?? [], colour, text }] : []),
  ...room.others.map((other) => ({ ...other, height: 20, colour, text })),
  ...(guide ? [{ label: "Reviewed", height: 10, rows: draft.layers.reviewed, colour: () => "#7fcbb0" }] : []),
  ...(draft.layers.comments.length ? [{ label: "Comments", height: 10, rows: draft.layers.comments, colour: () => "#8b64b0", text: null }] : []),
];
const strip = new Strip(byId("strip"), editor, lanes, { editable, highlight: () => guide?.current });
const table = new LooksTable(byId("looks"), editor, colour);
const lenses = [...videos].map((video) => new Lens(video));

let playRate = 1;
function play(rate) {
  if (rate > 0) playRate = rate;
  rig.play(rate);
}

function showMoment() {
  const ms = frames.middle(rig.frame);
  const { open } = editor;
  const look = rowAt(draft.looks, ms) ?? (open && ms > open[0] && editor.reach(open, ms) >= ms ? open : undefined);
  byId("position").value = `${preciseClock(frames.start(rig.frame))} · frame ${rig.frame}`;
  byId("now").textContent = look ? look[2] || "press a code" : "not coded";
  Object.assign(byId("now").style, { background: look ? colour(look) : "", color: look ? text(look) : "" });
  if (byId("thread-at")) byId("thread-at").value = Math.max(0, frames.start(rig.frame));
}

let [startedInSpan, commentMs] = [true, 0];
rig.addEventListener("rate", () => {
  startedInSpan = frames.start(rig.target + 1) < span[1];
  byId("play").textContent = rig.rate ? "Pause" : "Play";
  byId("rate").value = rig.rate || playRate;
});
rig.addEventListener("frame", () => {
  showMoment();
  strip.follow();
  if (rig.rate) table.follow(frames.middle(rig.frame));
  if (frames.start(rig.frame + 1) < span[1] || !startedInSpan) return;
  // Playing to the end of the span stops there, and ends the look that is open.
  const wasPlaying = rig.rate > 0 || rig.lead.video.ended;
  if (rig.rate > 0) {
    rig.play(0);
    rig.show(frames.at(span[1] - 1));
  }
  if (wasPlaying && editable()) editor.close(span[1]);
});
for (const [source, name] of [[draft, "edit"], [editor, "select"]]) {
  source.addEventListener(name, () => {
    showMoment();
    strip.redraw();
    table.draw();
    table.follow(editor.selected?.[0] ?? frames.middle(rig.target));
  });
}
draft.addEventListener("edit", (event) => saver.add(event.detail));
showSaving(saver, stored.conflict);

const shuttle = (by) => play(RATES[RATES.indexOf(rig.rate) + by] ?? rig.rate);
const step = (by) => (event) => (event.altKey ? lenses[0].pan(by / 10, 0) : rig.step(by * (event.shiftKey ? 10 : 1)));
const jump = (by) => (event) => (event.altKey ? lenses[0].pan(0, by / 10) : guide && !event.shiftKey ? guide.move(by) : editor.selectNext(by));
const revisit = (ms) => ms !== undefined && guide?.go(ms, { play: false });
const watching = {
  toggle: () => play(rig.rate ? 0 : playRate),
  play: () => play(1),
  stop: () => play(0),
  slower: () => shuttle(-1),
  faster: () => shuttle(1),
  back: step(-1),
  on: step(1),
  rewind: () => rig.seek(frames.middle(rig.target) - 2000),
  previous: jump(-1),
  next: jump(1),
  find: (event) => {
    if (guide && !event.shiftKey) guide.replay();
    else if (editor.selected && event.shiftKey) rig.show(frames.firstFrom(editor.selected[1]) - (editor.selected[1] < frames.endMs));
    else editor.select(editor.selected, { show: true });
  },
  lens: () => lenses.forEach((lens) => lens.next()),
  zoomIn: () => strip.zoom(2),
  zoomOut: () => strip.zoom(0.5),
};
const editing = {
  onset: () => editor.setOnset(),
  offset: () => editor.setOffset(),
  new: () => (guide ? guide.settle() : editor.newLook({ closing: false })),
  closeAndNew: () => editor.newLook({ closing: true }),
  close: () => editor.close(),
  split: () => editor.split(),
  merge: () => editor.merge(),
  remove: () => editor.remove(),
  undo: () => revisit(draft.undo()),
  redo: () => revisit(draft.redo()),
  comment: () => {
    rig.play(0);
    [commentMs] = editor.here;
    byId("comment-text").value = editor.commentAt(commentMs);
    byId("comment").showModal();
  },
  handIn: () => byId("hand-in").click(),
};
const guarded = (action) => (...given) => editable() && action(...given);
const onCode = guarded((code, event) => (guide?.current && !event.shiftKey ? guide.settle(code) : editor.code(code)));
listen({ ...watching, ...(room.handedIn ? {} : Object.fromEntries(Object.entries(editing).map(([name, action]) => [name, guarded(action)]))) }, room.codes, onCode, guide ? { new: "Accept the stretch", previous: "Previous stretch", next: "Next stretch", find: "Play it again" } : {});

byId("play").addEventListener("click", watching.toggle);
byId("rate").addEventListener("change", (event) => {
  playRate = Math.abs(event.target.value);
  if (rig.rate) play(playRate);
  event.target.blur();
});
byId("sound").addEventListener("change", (event) => {
  rig.lead.video.muted = !event.target.checked;
  event.target.blur();
});
byId("comment").querySelector("form").addEventListener("submit", () => editor.comment(commentMs, byId("comment-text").value.trim()));
byId("accept")?.addEventListener("click", guarded(() => guide.settle()));
for (const button of document.querySelectorAll("[data-step]")) button.addEventListener("click", () => rig.step(Number(button.dataset.step)));
for (const button of document.querySelectorAll("[data-code]")) {
  button.querySelector("i").style.background = colour([0, 0, button.dataset.code]);
  button.addEventListener("click", (event) => onCode(button.dataset.code, event));
}
document.body.addEventListener("click", (event) => {
  const at = event.target.closest("[data-at]")?.dataset.at;
  if (at) rig.show(frames.firstFrom(Number(at)));
});
document.body.addEventListener("htmx:afterSettle", showMoment);
if (!room.handedIn) offerHandIn(editor, saver, guide, room);

// It opens where the work stopped.
if (guide) guide.go(undefined, { play: false });
else rig.seek(editor.open?.[0] ?? (room.resumes ? Math.min(draft.looks.at(-1)?.[1] ?? span[0], span[1] - 1) : span[0]));
editor.select(editor.open);
