// #/bot/ID

import { competitionHeader, matchList, ratingOf } from "../competition/common.js";
import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState } from "../parts/states.js";

function draw({ bot, matches }, pager) {
  return [
    el("div.row", el("h2", el("bdi", bot.name)), bot.built_in && el("span.tag", "built in")),
    el("p.muted", ratingOf(bot)),
    matches.length
      ? matchList(matches, bot.id)
      : emptyState("No matches yet", "Its first will show here."),
    pager,
  ];
}

export default function botPage(root, { parts: [id] }, signal) {
  const path = `api/v1/bots/${id || "none"}`;
  const header = competitionHeader("ladder");
  async function load(cursor) {
    const [bot, page] = await Promise.all([get(path), get(`${path}/matches`, { cursor })]);
    header.showGame(bot.game);
    return { bot, ...page };
  }
  root.append(
    header.node,
    pagedView({ what: "the bot", labels: ["Newer", "Older"], ms: 4000, signal, load, draw }).node,
  );
}
