// A request that a bot was sent, as a command that sends it again.

import { el } from "../lib/dom.js";
import { copyText } from "../parts/copying.js";
import { icon } from "../parts/icons.js";

export function requestCommand(command) {
  const copy = { onclick: () => copyText(command) };
  return el(
    "div.stack.request",
    el("code", { tabindex: 0 }, command),
    el("div.row", el("button.button.small", copy, icon("copy"), "Copy as curl")),
    el("p.hint", "It posts to port 9000 of your machine. To post elsewhere, first set BOT_URL."),
  );
}
