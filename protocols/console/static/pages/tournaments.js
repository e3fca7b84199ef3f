// #/tournaments, with ?game=NAME

import { competitionHeader } from "../competition/common.js";
import { gameOf } from "../competition/game.js";
import { progress } from "../competition/progress.js";
import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { icon } from "../parts/icons.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState, statePill } from "../parts/states.js";

const PAGE_SIZE = 24;

function card(tournament) {
  const { id, name, state, winner } = tournament;
  return el(
    "a.card.stack.tournament",
    { href: `#/tournament/${id}`, "data-key": id },
    el("header.heading", el("h2", el("bdi", name)), statePill(state)),
    progress(tournament),
    winner && el("p", icon("trophy"), " Won by ", el("strong", el("bdi", winner))),
  );
}

function draw({ tournaments }, pager) {
  if (tournaments.length || pager) return [el("div.cards", tournaments.map(card)), pager];
  return emptyState(
    "No tournaments yet",
    "An organiser starts one with the command tickhall tournament.",
  );
}

export default function tournamentsPage(root, route, signal) {
  const game = gameOf(route);
  const view = pagedView({
    what: "tournaments",
    labels: ["Newer", "Older"],
    signal,
    load: (cursor) => get("api/v1/tournaments", { game, limit: PAGE_SIZE, cursor }),
    draw,
  });
  root.append(competitionHeader("tournaments", game).node, view.node);
}
