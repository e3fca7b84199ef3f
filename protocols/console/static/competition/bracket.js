// A knockout, from its first round to its final.

import { el } from "../lib/dom.js";
import { capital, number } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { matchHref } from "./common.js";

function tie({ sides, winner, bye, matches }) {
  function side(one) {
    if (!one) return el("div.side.muted", bye ? "Bye" : "To be decided");
    const won = one.bot === winner;
    return el(
      "div.side",
      { class: won ? "won" : null },
      el("bdi.name", one.name),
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
  return el("li", el("div.card.tie", sides.map(side), el("div.row", matches.map(link))));
}

export function bracket(rounds) {
  const round = ({ name, ties }) =>
    el("div.round", el("h3.label", capital(name)), el("ol", ties.map(tie)));
  return el(
    "div.bracket",
    { role: "group", "aria-label": "Bracket", tabindex: 0 },
    rounds.map(round),
  );
}
