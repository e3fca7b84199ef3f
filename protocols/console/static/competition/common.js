// What the competition's pages share.

import { el, setTitle } from "../lib/dom.js";
import { capital, number, when } from "../lib/words.js";
import { icon } from "../parts/icons.js";

const TABS = [
  ["ladder", "Ladder"],
  ["tournaments", "Tournaments"],
  ["enter", "Your bot"],
];

export function competitionHeader(current) {
  setTitle(TABS.find(([word]) => word === current)?.[1] ?? "Competition");
  const tab = ([word, label]) =>
    el("a", { href: `#/${word}`, "aria-current": word === current && "page" }, label);
  return el(
    "header.heading",
    el("h1", "Competition"),
    el("nav.tabs", { "aria-label": "Competition" }, TABS.map(tab)),
  );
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

export const withdrawnTag = () => el("span.tag", "withdrawn");

export function downloadLink(href, label) {
  return el("a.button.small", { href, download: true }, icon("download"), label);
}

export function matchHref({ state, game }) {
  if (!game || state === "pending" || state === "void") return null;
  return state === "running" ? `#/watch/${game}` : `#/replay/${game}`;
}

function matchRow(match, bot) {
  const players = [...match.players].sort((one, other) => one.place - other.place);
  const hasWinner = players[0]?.place !== players[1]?.place;
  const player = ({ name, seat, score, place, rating_change: change }) =>
    el(
      "span.player",
      hasWinner &&
        place === 1 &&
        el("span", { role: "img", "aria-label": "Winner" }, icon("trophy")),
      el("bdi.name", name),
      seat === null && withdrawnTag(),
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
      seat && el("a.button.small", { href: `#/account/${match.game}/${seat}` }, "Tick by tick"),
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
