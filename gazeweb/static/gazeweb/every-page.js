// A form that only chooses what a page shows is sent as soon as a choice is made with the pointer.
// With the keyboard, each arrow key would count as a choice, so the button stays.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true));
addEventListener("keydown", () => (pointing = false));
addEventListener("change", (event) => pointing && event.target.closest("form[data-instant]")?.requestSubmit());

// The second half of a double click would throw away the answer to the first, which may hold a link that is shown once.
const sentAt = new WeakMap();
addEventListener("submit", (event) => {
  const button = event.submitter ?? event.target;
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (event.timeStamp - sentAt.get(button) < 2000) event.preventDefault();
  else sentAt.set(button, event.timeStamp);
});
