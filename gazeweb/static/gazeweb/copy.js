import { byId } from "./elements.js";

byId("copy").addEventListener("click", async () => {
  byId("secret").select();
  await navigator.clipboard.writeText(byId("secret").value);
  byId("copy").textContent = "Copied";
});
