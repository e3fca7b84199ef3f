// #/tournament/ID, and #/tournament/ID/BOT for one entrant's matches.

import { bracket } from "../competition/bracket.js";
import {
  competitionHeader,
  downloadLink,
  entrantLink,
  matchList,
  RANK,
  RECORD,
  withdrawnTag,
} from "../competition/common.js";
import { progress } from "../competition/progress.js";
import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { capital, number, sentence } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState, statePill } from "../parts/states.js";
import { table } from "../parts/table.js";

const LIVE_MATCHES_SHOWN = 6;
const PAGE_SIZE = 50;
const CANCELLED = "This tournament was cancelled, so nobody won it. This is how it stood then.";
const DESERTED = "Nobody won this tournament: every bot that could have won it withdrew.";

function section(title, ...content) {
  return el("section.stack", { "data-key": title }, el("h2", title), content);
}

function standings(tournament, label, rows, isBrief) {
  const bot = [
    "Bot",
    (row) => [
      entrantLink(row.name, `#/tournament/${tournament.id}/${row.bot}`),
      " ",
      row.withdrawn && withdrawnTag(),
      row.tie_break && el("small.tie-break.muted", capital(row.tie_break)),
    ],
  ];
  // Medals are for places that can be won.
  const isCancelled = tournament.state === "cancelled";
  const rank = [
    RANK[0],
    (row) => RANK[1](isCancelled || row.withdrawn ? { rank: row.rank } : row),
    RANK[2],
  ];
  const points = ["Points", (row) => el("strong", number(row.points)), "numeric"];
  const reached = ["Reached", (row) => capital(row.reached ?? ""), "extra"];
  const scores = ["For : against", (row) => `${row.score} : ${row.conceded}`, "numeric extra"];
  const middle = isBrief
    ? [RECORD[0]]
    : [...(tournament.bracket.length ? [reached] : []), ...RECORD, scores];
  return table(label, [rank, bot, ...middle, points], rows, (row) => row.bot);
}

function playingNow(live) {
  const more = live.slice(LIVE_MATCHES_SHOWN);
  return section(
    "Playing now",
    matchList(live.slice(0, LIVE_MATCHES_SHOWN)),
    more.length > 0 && el("details", el("summary", `${number(more.length)} more`), matchList(more)),
  );
}

function overview(tournament, live) {
  const { id, winner, groups } = tournament;
  const isCancelled = tournament.state === "cancelled";
  const exported = `api/v1/tournaments/${id}/standings`;
  const group = ({ name, standings: rows }) =>
    el("div.stack", el("h3", capital(name)), standings(tournament, capital(name), rows, true));
  return [
    winner &&
      el(
        "div.card.champion",
        icon("trophy"),
        el("div", el("span.label", "Winner"), el("h2", el("bdi", winner))),
      ),
    !winner && tournament.state !== "running" && el("p", isCancelled ? CANCELLED : DESERTED),
    live.length > 0 && playingNow(live),
    tournament.bracket.length > 0 && section("Knockout", bracket(tournament.bracket, isCancelled)),
    groups.length > 0 && section("Groups", el("div.cards", groups.map(group))),
    section(
      "Standings",
      standings(tournament, "Standings", tournament.standings, false),
      el(
        "p.hint",
        `${sentence(tournament.tie_break)} Choose a bot to see its matches and replays.`,
      ),
      el("div.row", downloadLink(`${exported}?format=csv`, "CSV"), downloadLink(exported, "JSON")),
    ),
  ];
}

function entrant(tournament, matches, bot, pager) {
  const name = tournament.standings.find((row) => row.bot === bot)?.name ?? "this bot";
  return section(
    `Matches of ${name}`,
    matches.length ? matchList(matches, bot) : emptyState("No matches", ""),
    pager,
    el("a", { href: `#/tournament/${tournament.id}` }, "Back to the standings"),
  );
}

export default function tournamentPage(root, { parts: [id, bot] }, signal) {
  const path = `api/v1/tournaments/${id || "none"}`;
  const header = competitionHeader("tournaments");
  async function load(cursor) {
    const tournament = await get(path, { games: "false" });
    header.showGame(tournament.game);
    const list = (query) => get(`${path}/matches`, query);
    if (bot) return { tournament, ...(await list({ bot, limit: PAGE_SIZE, cursor })) };
    if (tournament.state !== "running") return { tournament, matches: [] };
    const { matches } = await list({ state: "running" });
    return { tournament, matches };
  }
  function draw({ tournament, matches }, pager) {
    const title = el("div.row", el("h2", el("bdi", tournament.name)), statePill(tournament.state));
    const body = bot ? entrant(tournament, matches, bot, pager) : overview(tournament, matches);
    return el("div.stack.roomy", el("div.stack", title, progress(tournament)), body);
  }
  root.append(
    header.node,
    pagedView({
      what: "the tournament",
      labels: ["Earlier", "Later"],
      ms: 3000,
      signal,
      load,
      draw,
    }).node,
  );
}
