// The table of looks. Only the rows in view exist, so that it is as quick with thousands as with ten.
import { element } from "../elements.js";
import { preciseClock } from "../review/clock.js";
import { reaching } from "./draft.js";

const ROW_PX = 27;

export class LooksTable {
  constructor(box, editor, colourOf) {
    Object.assign(this, { box, editor, colourOf, body: box.querySelector("tbody") });
    box.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(box);
    this.body.addEventListener("click", (event) => {
      const row = event.target.closest("tr")?.look;
      if (row) editor.select(row, { show: true });
    });
  }

  /** Brings the look at this time into view. */
  follow(ms) {
    const top = ROW_PX * reaching(this.editor.draft.looks, ms, Infinity)[0];
    const { scrollTop, clientHeight } = this.box;
    if (top < scrollTop || top > scrollTop + clientHeight - 2 * ROW_PX) this.box.scrollTop = top - clientHeight / 2;
  }

  draw() {
    const { draft, selected, open } = this.editor;
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW_PX) - 4);
    const shown = draft.looks.slice(first, first + Math.ceil(this.box.clientHeight / ROW_PX) + 8);
    const lines = shown.map((look) => {
      const swatch = element("i");
      swatch.style.background = this.colourOf(look);
      const notes = draft.layers.comments.slice(...reaching(draft.layers.comments, look[0], look[1])).map((row) => row[2]).join(" · ");
      const cells = [[preciseClock(look[0])], [look === open ? "…" : preciseClock(look[1])], [swatch, look[2] || "press a code", notes && ` “${notes}”`]];
      return element("tr", { look, title: notes, className: look === selected ? "own" : "" }, ...cells.map((cell) => element("td", {}, ...cell)));
    });
    const room = (rows) => {
      const filler = element("tr", { ariaHidden: "true", className: "filler" });
      filler.style.height = `${ROW_PX * Math.max(rows, 0)}px`;
      return filler;
    };
    this.body.replaceChildren(room(first), ...lines, room(draft.looks.length - first - shown.length));
  }
}
