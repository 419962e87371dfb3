// A form that only chooses what a page shows is sent as soon as a choice is made with the pointer.
// With the keyboard, each arrow key would count as a choice, so the button stays.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true));
addEventListener("keydown", () => (pointing = false));
addEventListener("change", (event) => pointing && event.target.closest("form[data-instant]")?.requestSubmit());
