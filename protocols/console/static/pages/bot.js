// #/bot/ID

import { competitionHeader, matchList } from "../competition/common.js";
import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { emptyState, liveView } from "../parts/states.js";

function draw([bot, { matches }]) {
  return [
    el("div.row", el("h2", el("bdi", bot.name)), bot.built_in && el("span.tag", "built in")),
    el(
      "p.muted",
      `Rated ${bot.rating.toFixed(1)} after ${count(bot.matches, "match", "matches")}.`,
    ),
    matches.length
      ? matchList(matches, bot.id)
      : emptyState("No matches yet", "Its first will show here."),
  ];
}

export default function botPage(root, { parts: [id] }, signal) {
  const path = `api/v1/bots/${id || "none"}`;
  const load = () => Promise.all([get(path), get(`${path}/matches`)]);
  root.append(
    competitionHeader("ladder"),
    liveView({ what: "the bot", ms: 4000, signal, load, draw }).node,
  );
}
