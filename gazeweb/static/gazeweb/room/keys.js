// The room's keys, in one table from which both their handling and their list on screen are made.
import { byId, element } from "../elements.js";

// The action, what it does, the laptop's key, and the key on Datavyu's numeric pad.
const KEYS = [
  ["toggle", "Play or pause", "Space", "2"],
  ["play", "Play", "", "8"],
  ["stop", "Stop", "K", "5"],
  ["slower", "Shuttle back", "J", "4"],
  ["faster", "Shuttle on", "L", "6"],
  ["back", "One frame back", "←", "1"],
  ["on", "One frame on", "→", "3"],
  ["rewind", "Back 2 s", "B", "−"],
  ["previous", "Previous look", "↑", ""],
  ["next", "Next look", "↓", ""],
  ["find", "Find the selected look", "F", "+"],
  ["onset", "Set its onset", "I", "7"],
  ["offset", "Set its offset", "O", "9"],
  ["new", "New look", "Enter", "Enter"],
  ["closeAndNew", "Close the last, and new", "", "0"],
  ["close", "End the look here", "X", ""],
  ["split", "Split", "S", ""],
  ["merge", "Merge with the next", "M", ""],
  ["remove", "Delete", "Delete", ""],
  ["comment", "Comment", "C", ""],
  ["undo", "Undo", "Ctrl Z", ""],
  ["redo", "Redo", "Ctrl Y", ""],
  ["lens", "Zoom into the face", "Z", ""],
  ["zoomIn", "Stretch the timeline", "+", ""],
  ["zoomOut", "Shrink the timeline", "-", ""],
  ["handIn", "Hand in", "Ctrl Enter", ""],
];
const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Backspace: "Delete", "=": "+" };
const PAD_NAMES = { Subtract: "−", Add: "+" };
const REPEATING = ["back", "on", "rewind", "previous", "next", "zoomIn", "zoomOut"];

/** `actions` has a function for each action, and `onCode` is called with a code of the scheme. Both get the event. `labels` renames actions. */
export function listen(actions, codes, onCode, labels) {
  addEventListener("keydown", (event) => {
    const typing = event.target.closest("input, textarea, select, dialog");
    const pressing = ["Enter", " "].includes(event.key) && event.target.closest("button, a, summary");
    if (typing || pressing) return;
    const control = event.ctrlKey || event.metaKey;
    const key = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
    const name = control ? `Ctrl ${key === "Z" && event.shiftKey ? "Y" : key}` : key;
    // The pad goes by the key's place, so that it works with Num Lock on or off.
    const pad = !control && event.code.startsWith("Numpad") && (PAD_NAMES[event.code.slice(6)] ?? event.code.slice(6));
    const [action] = KEYS.find((row) => (pad ? row[3] === pad : row[2] === name)) ?? [];
    const digit = event.code.match(/^Digit(\d)/)?.[1];
    const code = !pad && !control && !event.altKey && codes.find((each) => each.key && [name, digit].includes(each.key.toUpperCase()));
    if (!code && !actions[action]) return;
    event.preventDefault();
    if (event.repeat && !REPEATING.includes(action)) return;
    if (code) onCode(code.code, event);
    else actions[action](event);
  });
  // A button that keeps the focus would take the next Space or Enter for itself.
  addEventListener("pointerup", (event) => event.target.closest(".room button:not(dialog *)") && setTimeout(() => event.target.closest("button")?.blur()));

  const lines = KEYS.filter(([action]) => actions[action]).map(([action, label, ...keys]) => {
    const shown = keys.map((key, pad) => (key ? element("kbd", { className: pad ? "pad" : "" }, key) : ""));
    return element("button", { type: "button", onclick: actions[action] }, element("span", {}, labels[action] ?? label), ...shown);
  });
  byId("keys").replaceChildren(...lines);
}
