// How the console says that something is loading, empty, refused, out of reach or done.

import { poll } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { capital, sentence } from "../lib/words.js";
import { icon } from "./icons.js";

const TOAST_MS = 4000;
const STATE_ICONS = {
  running: "play",
  waiting: "clock",
  pending: "clock",
  paused: "pause",
  finished: "flag",
  failed: "warning",
  offline: "warning",
};

export function loadingState(what) {
  return el("div.state", { role: "status" }, el("span.spinner"), el("p", `Loading ${what}…`));
}

export function emptyState(title, text, ...actions) {
  const more = [text ? el("p", text) : null, actions.length ? el("div.row", actions) : null];
  return el("div.state", el("h3", title), more);
}

export function warning(text) {
  return el("p.warning", { role: "alert" }, icon("warning"), el("span", text));
}

export function statePill(state) {
  const word = state === "running" ? "Live" : capital(state);
  return el("span.pill", { "data-state": state }, icon(STATE_ICONS[state] ?? "cross"), word);
}

export function toast(text) {
  const toasts = document.querySelector(".toasts");
  const note = el("p.toast", text);
  toasts.replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** An element that keeps showing `draw(await load())`. In trouble it keeps the last, and says so. */
export function liveView({ what, ms = 2000, signal, load, draw }) {
  const trouble = el("div");
  const content = el("div.stack", loadingState(what));
  let loaded = false;
  const refresh = poll({
    ms,
    signal,
    load,
    show(answer) {
      loaded = true;
      patch(trouble);
      patch(content, draw(answer));
    },
    fail(error) {
      const passing = error.status === 0 || error.status === 429 || error.status >= 500;
      patch(trouble, warning(sentence(error.message) + (passing ? " Trying again…" : "")));
      if (!loaded) patch(content);
    },
  });
  return { node: el("div", trouble, content), refresh };
}
