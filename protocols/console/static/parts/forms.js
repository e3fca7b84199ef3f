// Forms and questions. A refusal is shown in the form, and the field at fault gets the focus.

import { refusal } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { sentence } from "../lib/words.js";
import { warning } from "./states.js";

export function field(label, control, hint = "") {
  return el("label.field", el("span.label", label), control, hint ? el("small", hint) : null);
}

/** `submit(values, button)` gets each named control's text, and may throw an `ApiError`. */
export function form(submit, fields, buttons) {
  const trouble = el("div");
  const node = el(
    "form.stack",
    { onsubmit },
    fields,
    el("footer", trouble, el("div.row", buttons)),
  );
  async function onsubmit(event) {
    event.preventDefault();
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    patch(trouble);
    for (const control of node.elements) control.ariaInvalid = null;
    try {
      await submit(Object.fromEntries(new FormData(node)), event.submitter?.value);
    } catch (error) {
      const { message, field: name } = refusal(error);
      patch(trouble, warning(name && message.startsWith(name) ? message : sentence(message)));
      const control = node.elements.namedItem(name?.replace(/\[.*/, "") ?? "");
      control?.setAttribute("aria-invalid", "true");
      control?.focus();
    } finally {
      node.ariaBusy = null;
    }
  }
  return node;
}

/** Opens a dialog around `build(close)`. Leaving the page closes it too. */
export function openDialog(title, build) {
  const dialog = el("dialog", { "aria-label": title, onclose: () => dialog.remove() });
  dialog.append(
    el("h2", title),
    build(() => dialog.close()),
  );
  document.querySelector(".page").append(dialog);
  dialog.showModal();
  return dialog;
}

export function cancelButton(close) {
  return el("button.button", { type: "button", onclick: close }, "Cancel");
}

/** Asks before something that cannot be undone. */
export function confirmThen({ title, text, verb, fields = [], act }) {
  openDialog(title, (close) =>
    form(
      (values) => act(values).then(close),
      [el("p", text), fields],
      [cancelButton(close), el("button.button.danger", verb)],
    ),
  );
}
