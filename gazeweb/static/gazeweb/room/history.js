// Earlier versions of the draft. One can be shown beside it on the timeline, and restored.
import { byId, element } from "../elements.js";

export class History {
  /** The version that is shown, as a label and layers. */
  shown = null;

  constructor(url, draft, onShow) {
    Object.assign(this, { url, draft, onShow });
    byId("open-history").addEventListener("click", () => this.open());
    byId("restore").addEventListener("click", () => {
      draft.replaceWith(this.shown.layers);
      this.#show(null);
    });
    byId("hide-version").addEventListener("click", () => this.#show(null));
  }

  async open() {
    const list = byId("versions");
    list.replaceChildren();
    byId("history").showModal();
    const versions = await this.#fetch("").then((answer) => answer.versions, () => null);
    const lines = versions?.map(({ id, at, edits, apart }) => {
      const when = at ? new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }) : "At the start";
      const show = async () => {
        this.#show({ label: when, layers: (await this.#fetch(`?version=${id}`)).layers });
        byId("history").close();
      };
      const about = apart ? "kept apart, from a tab that was out of date" : edits ? `after ${edits} edit${edits > 1 ? "s" : ""}` : "";
      return element("li", {}, element("span", {}, when, " ", element("small", { className: "hint" }, about)), element("button", { onclick: show }, "Show"));
    });
    list.replaceChildren(...(lines ?? [element("li", {}, "The list cannot be had without a connection.")]));
  }

  async #fetch(query) {
    return (await fetch(this.url + query, { redirect: "error" })).json();
  }

  #show(version) {
    this.shown = version;
    byId("version-notice").hidden = !version;
    this.onShow();
  }
}
