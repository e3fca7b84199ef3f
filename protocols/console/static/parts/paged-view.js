// A live view of one page of a list, with buttons that turn it.

import { el } from "../lib/dom.js";
import { liveView } from "./states.js";

/** `load(cursor)` gives an answer with a `next`. `draw(answer, pager)` says where the buttons go. */
export function pagedView({ labels: [back, on], load, draw, ...rest }) {
  let cursors = [];
  function turnTo(pages) {
    cursors = pages;
    view.refresh();
  }
  function pager(next) {
    if (!next && !cursors.length) return null;
    const turn = (label, pages) =>
      el("button.button.small", { disabled: !pages, onclick: () => turnTo(pages) }, label);
    return el(
      "nav.row.pager",
      { "aria-label": "Pages", "data-key": "pager" },
      turn(back, cursors.length ? cursors.slice(0, -1) : null),
      el("span.muted", `Page ${cursors.length + 1}`),
      turn(on, next && [...cursors, next]),
    );
  }
  const view = liveView({
    ...rest,
    load: () => load(cursors.at(-1)),
    draw: (answer) => draw(answer, pager(answer.next)),
  });
  return view;
}
