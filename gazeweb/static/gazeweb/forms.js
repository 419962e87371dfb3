// Forms that are sent without leaving the page, so that chosen files and running uploads are kept.
import { byId, element } from "./elements.js";

export function showMessages(kind, lines) {
  byId("form-messages").replaceChildren(...lines.map((line) => element("p", { className: `notice ${kind}` }, line)));
}

/** Resolves to the server's answer, or to null after showing why it was refused. */
export async function submit(form, body = new FormData(form)) {
  const button = form.querySelector("button");
  button.disabled = true;
  const answer = await fetch(form.action, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ errors: ["Nothing was added. Check that gazeweb is running and that you are still signed in."] }));
  button.disabled = false;
  showMessages("error", answer.errors ?? []);
  return answer.errors ? null : answer;
}
