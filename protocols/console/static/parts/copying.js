// Text that is ready to copy.

import { el } from "../lib/dom.js";
import { withInvitation } from "../lib/invitations.js";
import { icon } from "./icons.js";
import { toast } from "./states.js";

export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    // Browsers keep the clipboard from pages on plain HTTP, as a classroom's server is.
    const focused = document.activeElement;
    const holder = el("textarea.unseen", text);
    document.body.append(holder);
    holder.select();
    toast(document.execCommand("copy") ? "Copied" : `Copy this by hand: ${text}`);
    holder.remove();
    focused?.focus();
  }
}

export function copyable(label, text) {
  const copy = { onclick: () => copyText(text), "aria-label": `Copy: ${label}` };
  return el(
    "div.copyable",
    el("span.label", label),
    el("div", el("code", text), el("button.button.quiet", copy, icon("copy"))),
  );
}

/** For sharing: a private game's link has its invitation. */
export function linkTo(hash) {
  return new URL(withInvitation(hash), location.href).href;
}
