// A knockout, from its first round to its final.

import { el } from "../lib/dom.js";
import { capital, number } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { matchHref, withdrawnTag } from "./common.js";

function tie({ sides, winner, bye, matches, decided, tie_break: tieBreak }, isCancelled) {
  const unknown = isCancelled ? "Not decided" : "To be decided";
  function side(one) {
    if (!one) return el("div.side.muted", bye ? "Bye" : decided ? "Nobody" : unknown);
    const won = one.bot === winner;
    return el(
      "div.side",
      { class: won ? "won" : null },
      el("bdi.name", one.name),
      one.withdrawn && withdrawnTag(),
      won && el("span.good", { role: "img", "aria-label": "Winner" }, icon("check")),
      !bye && el("span", { title: `Points, from a score of ${one.score}` }, number(one.points)),
    );
  }
  const link = (match, index) =>
    matchHref(match) &&
    el(
      "a",
      { href: matchHref(match) },
      `${match.state === "running" ? "Watch" : "Replay"} ${index + 1}`,
    );
  const isCutShort = isCancelled && !decided && sides.every(Boolean);
  const note = isCutShort ? "Not finished" : winner && tieBreak && `Won on ${tieBreak}`;
  const links = el("div.row", matches.map(link));
  return el("li", el("div.card.tie", sides.map(side), note && el("small.muted", note), links));
}

export function bracket(rounds, isCancelled) {
  const round = ({ name, ties }) =>
    el(
      "div.round",
      el("h3.label", capital(name)),
      el(
        "ol",
        ties.map((one) => tie(one, isCancelled)),
      ),
    );
  return el(
    "div.bracket",
    { role: "group", "aria-label": "Bracket", tabindex: 0 },
    rounds.map(round),
  );
}
