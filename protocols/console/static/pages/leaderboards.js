// #/leaderboards/KIND, with ?period=week and ?around=PLAYER

import { entrantLink } from "../competition/common.js";
import { get, refusal } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { allKinds } from "../lib/kinds.js";
import { callAsPlayer, playerKey } from "../lib/player.js";
import { number } from "../lib/words.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState } from "../parts/states.js";
import { table } from "../parts/table.js";
import { playersHeader, shownRating, tabs } from "../players/common.js";

const PAGE_SIZE = 25;
const HINT =
  "A game is rated if it has standard settings and at least two people. A rating is a cautious estimate of skill, so it climbs as you prove yourself.";

const columns = (me) => [
  ["Rank", ({ rank }) => el("span.rank", { "data-rank": rank }, number(rank)), "numeric"],
  [
    "Player",
    ({ name, player }) => [
      entrantLink(name, `#/profile/${player}`),
      " ",
      player === me && el("span.tag.you", "you"),
    ],
  ],
  ["Rating", ({ rating }) => el("strong", shownRating(rating)), "numeric"],
  ["Played", (row) => number(row.rated_games), "numeric"],
  ["Won", (row) => number(row.wins), "numeric extra"],
];

export default async function leaderboardsPage(root, { parts: [name], query }, signal) {
  // The leaderboard of the default game for competitions is its ladder of bots.
  const kinds = allKinds().filter((one) => !one.is_default_competition);
  const kind = name ? kinds.find((one) => one.name === name) : kinds[0];
  root.append(playersHeader("Leaderboards"));
  if (!kind) return root.append(emptyState("There is no such leaderboard", ""));
  const me = playerKey() && (await callAsPlayer("GET").catch(refusal)).id;
  if (signal.aborted) return;

  const [period, around] = [query.get("period"), query.get("around")];
  function href(changes, game = kind.name) {
    const given = Object.entries({ period, around, ...changes }).filter(([, value]) => value);
    return `#/leaderboards/${game}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
  }
  const choices = el(
    "div.heading",
    tabs(
      "Game",
      kinds.map((one) => [href({}, one.name), one.title, one === kind]),
    ),
    tabs("Period", [
      [href({ period: null }), "All time", period !== "week"],
      [href({ period: "week" }), "This week", period === "week"],
    ]),
    tabs("Part", [
      [href({ around: null }), "Top", !around],
      ...(me ? [[href({ around: me }), "Around me", around === me]] : []),
    ]),
  );
  const empty = () =>
    emptyState(
      around ? "No place here yet" : "Nobody is rated yet",
      "Play someone else to get one.",
      el("a.button.primary", { href: "#/" }, "Play a game"),
    );
  const view = pagedView({
    what: "the leaderboard",
    labels: ["Higher", "Lower"],
    ms: 10_000,
    signal,
    load: (cursor) =>
      get(`api/v1/leaderboards/${kind.name}`, { period, around, cursor, limit: PAGE_SIZE }),
    draw: ({ standings }, pager) => [
      standings.length
        ? table("Leaderboard", columns(me), standings, (row) => row.player)
        : empty(),
      pager,
    ],
  });
  const week = period === "week" ? " Each week starts afresh, on Monday at 00:00 UTC." : "";
  root.append(el("div.stack.leaderboard", choices, view.node, el("p.hint", HINT + week)));
}
