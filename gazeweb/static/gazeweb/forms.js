// Forms that are sent without leaving the page, so that chosen files and running uploads are kept.
import { byId, element } from "./elements.js";

const LOST = "gazeweb did not answer. Check that it is running and that you are still signed in.";

export const csrfToken = () => document.querySelector("[name=csrfmiddlewaretoken]").value;

export function showMessages(kind, lines) {
  byId("form-messages").replaceChildren(...lines.map((line) => element("p", { className: `notice ${kind}` }, line)));
}

/** Resolves to the server's answer, which has `errors` if it was refused or did not come. */
export function post(url, values = {}) {
  const body = new FormData();
  for (const [name, value] of values instanceof FormData ? values : Object.entries(values)) body.append(name, value);
  return fetch(url, { method: "POST", body, headers: { "X-CSRFToken": csrfToken() }, redirect: "manual" })
    .then((response) => response.json())
    .catch(() => ({ errors: [LOST] }));
}

/** Resolves to the server's answer, or to null after showing why it was refused. */
export async function submit(form, body = new FormData(form)) {
  const button = form.querySelector("button");
  button.disabled = true;
  const answer = await post(form.action, body);
  button.disabled = false;
  showMessages("error", answer.errors ?? []);
  return answer.errors ? null : answer;
}
