// The clock of a timed game.

import { el } from "../lib/dom.js";
import { icon } from "./icons.js";

const URGENT_S = 10;

export function timeLeft(ms) {
  const seconds = Math.ceil(ms / 1000);
  const text = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  const facts = { role: "timer", "aria-label": "Time left", "data-urgent": seconds <= URGENT_S };
  return el("span.time-left", facts, icon("clock"), text);
}
