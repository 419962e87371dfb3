// Sends each edit to the server. Until the server has confirmed one, it is also kept in the browser's storage.
import { csrfToken } from "../forms.js";

const RETRY_MS = 1500;
const PATIENCE_MS = 15000;
const MOST_AT_ONCE = 200;

export class Saver extends EventTarget {
  /** saved, saving, offline, signed-out, or one of the three after which this tab must not edit: conflict, moved, closed. */
  state = "saved";
  #sending = false;
  #timer;

  /** Only one tab of a browser edits a draft. The newest takes over, with whatever the last had not sent. */
  static open(url, key) {
    const saver = Object.assign(new Saver(), { url, key });
    return new Promise((opened) => {
      const hold = () => {
        opened(saver);
        return new Promise(() => {});
      };
      navigator.locks.request(key, { steal: true }, hold).catch(() => saver.#become("moved"));
    });
  }

  /** Resolves to the server's layers, and to the edits that it does not have yet. */
  async load() {
    const kept = JSON.parse(localStorage.getItem(this.key));
    [this.revision, this.queue] = [kept?.revision, kept?.queue ?? []];
    await this.#send();
    const response = await fetch(this.url, { redirect: "error" });
    const { revision, layers } = await response.json();
    const conflict = this.state === "conflict";
    if (!this.queue.length) this.revision = revision;
    if (conflict) this.state = "saved";
    addEventListener("online", () => this.#send());
    addEventListener("beforeunload", (event) => this.queue.length && !this.stopped && event.preventDefault());
    return { layers, unsent: this.queue.map((edit) => edit.patches), conflict };
  }

  get stopped() {
    return ["conflict", "moved", "closed"].includes(this.state);
  }

  add(patches) {
    this.queue.push({ id: crypto.randomUUID(), patches });
    this.#keep();
    this.#become(this.state === "saved" ? "saving" : this.state);
    this.#send();
  }

  /** Resolves to whether everything has arrived. */
  async flush() {
    while (this.state === "saving") await new Promise((changed) => this.addEventListener("state", changed, { once: true }));
    return this.state === "saved";
  }

  #keep() {
    try {
      if (this.queue.length) localStorage.setItem(this.key, JSON.stringify({ revision: this.revision, queue: this.queue }));
      else localStorage.removeItem(this.key);
    } catch {
      // The storage is full. The edit is still sent, and the page warns before it is closed.
    }
  }

  #become(state) {
    if (!this.stopped) this.state = state;
    this.dispatchEvent(new Event("state"));
  }

  async #send() {
    if (this.#sending || this.stopped) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    let [state, refused] = ["saved", false];
    while (this.queue.length && state === "saved") {
      const edits = this.queue.slice(0, MOST_AT_ONCE);
      const { status, type, answer } = await this.#post({ revision: this.revision, edits });
      if (this.stopped) break;
      if (answer && (status === 200 || status === 409)) {
        // After a conflict, the server keeps these edits as a version of their own.
        [this.revision, refused] = [answer.revision, refused || status === 409];
        this.queue.splice(0, edits.length);
        this.#keep();
        if (this.queue.length && !refused) this.#become("saving");
      } else {
        state = status === 404 ? "closed" : status === 403 || type === "opaqueredirect" ? "signed-out" : "offline";
        this.#timer = setTimeout(() => this.#send(), RETRY_MS);
      }
    }
    this.#sending = false;
    this.#become(refused ? "conflict" : state);
  }

  async #post(body) {
    const options = { method: "POST", body: JSON.stringify(body), redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) };
    try {
      const response = await fetch(this.url, { ...options, headers: { "X-CSRFToken": csrfToken() } });
      return { status: response.status, type: response.type, answer: await response.json().catch(() => null) };
    } catch {
      return {};
    }
  }
}
