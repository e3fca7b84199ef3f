// The list of players beside a board.

import { colourOf } from "../boards/colours.js";
import { el } from "../lib/dom.js";
import { byScore, count, number, spaced } from "../lib/words.js";
import { icon } from "./icons.js";

export function seatChip(seat) {
  return el("span.chip", { "--seat": colourOf(seat) }, seat);
}

export function secondsUntilBack(player, scenery) {
  return Math.ceil((player.back_in * scenery.tick_ms) / 1000);
}

function pollFacts({ outcome, ms, said, misses }, scenery) {
  const share = `${Math.min(100, (100 * ms) / scenery.tick_ms)}%`;
  const title = said ? `It last answered: ${said}` : null;
  return [
    el("span.meter", { "--share": share, title: "Its share of the time allowed" }),
    outcome === "ok"
      ? el("span", { title }, `${number(ms)} ms`)
      : el("span.bad", { title }, icon("warning"), spaced(outcome)),
    el("span", { class: misses ? "bad" : null }, count(misses, "miss", "misses")),
  ];
}

function facts(player, scenery) {
  const found = [];
  if (player.built_in) found.push(el("span", "built-in bot"));
  if (player.polls) found.push(pollFacts(player.polls, scenery));
  if (player.dead) {
    const seconds = secondsUntilBack(player, scenery);
    found.push(el("span.bad", seconds > 0 ? `back in ${seconds} s` : "out"));
  } else if (player.bombs !== undefined) {
    found.push(el("span", count(player.bombs, "bomb")));
  }
  return found;
}

export function scoreRows(players, scenery, me) {
  return byScore(players).map((player) =>
    el(
      "li",
      { class: player.id === me ? "mine" : null },
      seatChip(player.id),
      el(
        "div.who",
        el("div.row", el("bdi.name", player.name), player.id === me && el("span.tag", "you")),
        el("div.facts", facts(player, scenery)),
      ),
      el("span.score", number(player.score)),
    ),
  );
}
