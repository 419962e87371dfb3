import { byId } from "./elements.js";
import { Timeline } from "./review/timeline.js";

new Timeline(byId("timeline"), JSON.parse(byId("lanes").textContent), 0, () => {});
