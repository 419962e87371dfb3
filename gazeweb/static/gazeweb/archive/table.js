// The table of proposals, which the user corrects. Corrections outlast a reload of the tab.
import { byId, element } from "../elements.js";

const PEOPLE = { infant: "Infant", parent: "Parent" };
const HALVES = Object.fromEntries(["left", "right", "top", "bottom"].map((half) => [half, `Both, infant ${half}`]));
const ROLES = { primary: "Primary", reliability: "Reliability", consensus: "Consensus" };
const CONSENTS = { "": "Choose…", pending: "Pending", analysis: "Analysis", shared: "Shared" };
const KEY = `corrections ${location.pathname}`;

export class Table {
  #corrections = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  #shown = new Map();

  constructor(rows) {
    this.rows = rows;
    const keys = rows.map((row) => [row.fingerprint, row.path, row.dyad, row.person, row.role].join());
    byId("rows").replaceChildren(...rows.map((row, n) => this.#line(Object.assign(row, this.#corrections[keys[n]]), keys[n])));
  }

  set(row, name, value) {
    const { controls, key } = this.#shown.get(row);
    row[name] = value;
    controls[name][name === "include" ? "checked" : "value"] = value;
    this.#corrections[key] = { ...this.#corrections[key], [name]: value };
  }

  /** A consent that is there already came from the manifest or from the site, and only its own row changes it. */
  giveConsent(level) {
    for (const row of this.rows.filter((each) => !each.consent || each.consentForAll)) {
      row.consentForAll = true;
      this.set(row, "consent", level);
    }
    this.#remember();
  }

  say(row, kind, ...content) {
    const { state } = this.#shown.get(row);
    state.className = kind;
    state.replaceChildren(...content);
  }

  #remember() {
    try {
      sessionStorage.setItem(KEY, JSON.stringify(this.#corrections));
    } catch {
      // There is no room for a table this long, which still works until a reload.
    }
  }

  #changed(row, name, value) {
    const sameDyad = (other) => other.dyad.toLowerCase() === row.dyad.toLowerCase();
    for (const each of name === "consent" ? this.rows.filter(sameDyad) : [row]) {
      this.set(each, name, value);
      if (name === "consent") each.consentForAll = false;
    }
    this.#remember();
  }

  #line(row, key) {
    const controls = {};
    const control = (name, label, made) => {
      made.ariaLabel = `${label} of ${row.path}`;
      made.addEventListener("change", () => this.#changed(row, name, name === "include" ? made.checked : made.value));
      return element("td", { className: name }, (controls[name] = made));
    };
    const text = (name, label, placeholder = "") => control(name, label, element("input", { value: row[name], placeholder }));
    const choice = (name, label, options) => {
      const offered = Object.entries(options).map(([value, words]) => new Option(words, value, false, value === row[name]));
      return control(name, label, element("select", {}, ...offered));
    };
    const video = row.kind === "video";
    const state = element("small", { className: "hint" }, row.note);
    this.#shown.set(row, { controls, state, key });
    return element(
      "tr",
      {},
      control("include", "Upload", element("input", { type: "checkbox", checked: row.include })),
      element("th", { scope: "row" }, element("span", { className: "badge" }, row.kind), " ", row.path, element("br"), state),
      text("dyad", "Dyad"),
      text("visit", "Visit"),
      choice("person", "Person", video ? { ...PEOPLE, ...HALVES } : PEOPLE),
      video ? text("name", "Camera", "Camera") : text("name", "Coder", "Coder"),
      video ? element("td") : choice("role", "Role", ROLES),
      choice("consent", "Consent", CONSENTS),
    );
  }
}
