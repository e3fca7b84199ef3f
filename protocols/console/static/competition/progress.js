// How far a tournament has come.

import { el } from "../lib/dom.js";
import { count, number } from "../lib/words.js";

const FORMATS = { round_robin: "Round robin", groups_knockout: "Groups and knockout" };

export function progress({ format, entrants, matches_done: done, matches_total: total }) {
  const played = `${number(done)} of ${count(total, "match", "matches")} played`;
  return el(
    "div.progress",
    el("p.hint", `${FORMATS[format]} · ${count(entrants, "entrant")} · ${played}`),
    el("span.meter", { "--share": `${(100 * done) / (total || 1)}%` }),
  );
}
