// A player's bests, ratings and history.

import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { kindOf } from "../lib/kinds.js";
import { count, number, when } from "../lib/words.js";
import { icon, kindIcon } from "../parts/icons.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState } from "../parts/states.js";
import { ratingChange, shownRating } from "./common.js";

const PAGE_SIZE = 10;

function statsCard({ game, played, best, rating, rank, wins }, playerId) {
  const figure = (label, value) => el("div", el("dt.label", label), el("dd", value ?? "–"));
  const place = { href: `#/leaderboards/${game}?around=${playerId}` };
  return el(
    "section.card.stack",
    { "aria-label": kindOf(game).title, "data-key": game },
    el("h3", kindIcon(game), " ", kindOf(game).title),
    el(
      "dl.figures",
      figure("Best", best && number(best)),
      figure("Rating", rating === null ? null : shownRating(rating)),
      figure("Rank", rank && el("a", place, number(rank))),
    ),
    el("p.hint", `${count(played, "game")}, ${count(wins, "rated win")}`),
  );
}

function outcome({ failed, quit, place, players }) {
  if (failed) return "The game failed";
  return quit ? "Left early" : `Place ${place} of ${players}`;
}

function historyRow(played) {
  const { id, game, score, rating_change: change } = played;
  return el(
    "li.match",
    { "data-key": id },
    el(
      "div",
      el(
        "div.row",
        el("strong", kindOf(game).title),
        el("span", count(score, "point")),
        change !== null && el("span", "Rating ", ratingChange(change)),
        played.personal_best && score > 0 && el("span.tag", icon("trophy"), "Best"),
        played.private && el("span.tag", icon("lock"), "Private"),
      ),
      el("small", `${outcome(played)} · ${when(new Date(played.ended_at))}`),
    ),
    el("a.button.small", { href: `#/replay/${id}` }, icon("play"), "Replay"),
  );
}

/** `who` is a player's id, or "me" with that player's key. `heading(profile)` goes on top. */
export function careerView({ who, key = null, heading = () => null, signal }) {
  const path = `api/v1/players/${who}`;
  async function load(cursor) {
    const [profile, history] = await Promise.all([
      get(path, {}, key),
      get(`${path}/history`, { limit: PAGE_SIZE, cursor }, key),
    ]);
    return { profile, ...history };
  }
  const play = () => (key ? [el("a.button.primary", { href: "#/" }, "Play a game")] : []);
  const draw = ({ profile, games }, pager) => [
    heading(profile),
    el(
      "div.cards",
      profile.games.map((stats) => statsCard(stats, profile.id)),
    ),
    el("h2", "History"),
    games.length
      ? el("ul.games", { "aria-label": "History" }, games.map(historyRow))
      : emptyState("No games to show", "A game shows here once it has ended.", ...play()),
    pager,
  ];
  const labels = ["Newer", "Older"];
  return pagedView({ what: "the history", ms: 10_000, labels, signal, load, draw }).node;
}
