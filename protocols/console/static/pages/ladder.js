// #/ladder, with ?game=NAME

import {
  competitionHeader,
  downloadLink,
  entrantLink,
  matchList,
  RANK,
  RECORD,
} from "../competition/common.js";
import { gameOf, pageOf } from "../competition/game.js";
import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState } from "../parts/states.js";
import { table } from "../parts/table.js";

const ladderPath = (game) => `api/v1/ladders/${encodeURIComponent(game)}`;
const PAGE_SIZE = 100;
const MATCHES_SHOWN = 10;
const COLUMNS = [
  RANK,
  [
    "Bot",
    (row) => [
      entrantLink(row.name, `#/bot/${row.bot}`),
      " ",
      row.built_in && el("span.tag", "built in"),
    ],
  ],
  ["Rating", (row) => el("strong", row.rating.toFixed(1)), "numeric"],
  ...RECORD,
];

function draw({ game, standings, matches, running }, pager) {
  const enter = () => el("a.button.primary", { href: pageOf("enter", game) }, "Enter a bot");
  const pace = running ? "Bots of similar rating keep being matched." : "The ladder is resting.";
  return el(
    "div.split",
    el(
      "section.stack",
      el(
        "header.heading",
        el("h2", "Ladder"),
        downloadLink(`${ladderPath(game)}?format=csv`, "CSV"),
      ),
      standings.length
        ? table("Ladder", COLUMNS, standings, (row) => row.bot)
        : emptyState("Nobody is on the ladder", "", enter()),
      pager,
      el(
        "p.hint",
        `${pace} A rating is a cautious estimate of skill, so it climbs as a bot proves itself.`,
      ),
    ),
    el(
      "section.stack",
      el("h2", "Latest matches"),
      matches.length
        ? matchList(matches.slice(0, MATCHES_SHOWN))
        : emptyState("No matches yet", "The ladder plays once a bot has signed up.", enter()),
    ),
  );
}

export default function ladderPage(root, route, signal) {
  const game = gameOf(route);
  const view = pagedView({
    what: "the ladder",
    labels: ["Higher", "Lower"],
    signal,
    load: (cursor) => get(ladderPath(game), { limit: PAGE_SIZE, cursor }),
    draw,
  });
  root.append(competitionHeader("ladder", game).node, view.node);
}
