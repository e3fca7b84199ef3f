// The button that opens a replay file, such as one that `tickhall simulate` has kept.

import { el } from "../lib/dom.js";

let chosen = null;

/** The file that was last opened in this tab, if any. */
export const chosenFile = () => chosen;

export function openFileButton() {
  function open() {
    if (!input.files.length) return;
    chosen = input.files[0];
    // A new address each time, so that choosing another file shows it.
    location.hash = `#/replay/file?opened=${Date.now()}`;
  }
  const input = el("input", { type: "file", hidden: true, onchange: open });
  return el("span", el("button.button", { onclick: () => input.click() }, "Open a file"), input);
}
