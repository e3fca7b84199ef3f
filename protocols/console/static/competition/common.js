// What the competition's pages share.

import { el, patch, setTitle } from "../lib/dom.js";
import { competitionKind, competitionKinds } from "../lib/kinds.js";
import { capital, count, number, when } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { tabs } from "../players/common.js";
import { pageOf } from "./game.js";

const TABS = [
  ["ladder", "Ladder"],
  ["tournaments", "Tournaments"],
  ["enter", "Your bot"],
];

/** A page that learns its game from the server gives none, and calls `showGame` later. */
export function competitionHeader(current, game = null) {
  setTitle(TABS.find(([word]) => word === current)?.[1] ?? "Competition");
  const node = el("header.heading");
  function showGame(shown) {
    const game = shown ?? competitionKind().name;
    const pages = TABS.map(([word, label]) => [pageOf(word, game), label, word === current]);
    const games = competitionKinds().map(({ name, title }) => [
      pageOf(current ?? "ladder", name),
      title,
      name === shown,
    ]);
    patch(
      node,
      el("h1", "Competition"),
      games.length > 1 && tabs("Game", games),
      tabs("Competition", pages),
    );
  }
  showGame(game);
  return { node, showGame };
}

export const RANK = [
  "Rank",
  ({ rank, played }) => el("span.rank", { "data-rank": played > 0 && rank }, rank),
  "numeric",
];

export const RECORD = [
  ["Played", (row) => number(row.played), "numeric"],
  ["Won", (row) => number(row.won), "numeric extra"],
  ["Drawn", (row) => number(row.drawn), "numeric extra"],
  ["Lost", (row) => number(row.lost), "numeric extra"],
];

export function entrantLink(name, href) {
  return el("a.entrant", { href }, el("bdi", name));
}

/** Tournaments do not change a rating, though a bot's page lists their matches too. */
export const ratingOf = ({ rating, matches }) =>
  `Rated ${rating.toFixed(1)} after ${count(matches, "ladder match", "ladder matches")}.`;

export const withdrawnTag = () => el("span.tag", "withdrawn");

export function downloadLink(href, label) {
  return el("a.button.small", { href, download: true }, icon("download"), label);
}

export function matchHref({ state, game }) {
  if (!game || state === "pending" || state === "void") return null;
  return state === "running" ? `#/watch/${game}` : `#/replay/${game}`;
}

/** A plug-in's seat may have any name, and the parts of an address are only plain words. */
export function accountHref(game, seat) {
  return /^[\w-]+$/.test(seat)
    ? `#/account/${game}/${seat}`
    : `#/account/${game}?${new URLSearchParams({ seat })}`;
}

function matchRow(match, bot) {
  const players = [...match.players].sort((one, other) => one.place - other.place);
  const hasWinner = players[0]?.place !== players[1]?.place;
  const player = ({ name, seat, score, place, forfeited, rating_change: change }) =>
    el(
      "span.player",
      hasWinner &&
        place === 1 &&
        el("span", { role: "img", "aria-label": "Winner" }, icon("trophy")),
      el("bdi.name", name),
      seat === null && withdrawnTag(),
      forfeited && el("span.tag", "forfeited"),
      score !== null && el("strong", number(score)),
      change !== null && el("small", `${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(1)}`),
    );
  const [href, isLive] = [matchHref(match), match.state === "running"];
  const seat = href && !isLive && match.players.find((one) => one.bot === bot)?.seat;
  const time = match.ended_at ? when(new Date(match.ended_at * 1000)) : match.state;
  return el(
    "li.match",
    { "data-key": match.id },
    el(
      "div",
      el("div.players", players.map(player)),
      el("small", [capital(match.stage), time, match.note].filter(Boolean).join(" · ")),
    ),
    el(
      "div.row.actions",
      href &&
        el("a.button.small", { href }, icon(isLive ? "eye" : "play"), isLive ? "Watch" : "Replay"),
      seat && el("a.button.small", { href: accountHref(match.game, seat) }, "Tick by tick"),
    ),
  );
}

/** With a `bot`, each match also links to what that bot was sent and answered. */
export function matchList(matches, bot = null) {
  return el(
    "ul.games",
    matches.map((match) => matchRow(match, bot)),
  );
}
