// Games, a page at a time, so that thousands cost no more than a dozen.

import { hueOf } from "../boards/colours.js";
import { get, hasEnded } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { allKinds, kindOf } from "../lib/kinds.js";
import { searchReplays } from "../lib/replay-search.js";
import { byScore, number, shortId, when } from "../lib/words.js";
import { accessWords, canJoin, canWatch } from "./access.js";
import { icon, kindIcon } from "./icons.js";
import { seatChip } from "./scores.js";
import { emptyState, liveView, statePill } from "./states.js";

const PAGE_SIZE = 12;
const PLAYERS_SHOWN = 4;
const TYPING_MS = 200;
const SEARCH_KEPT_MS = 60_000; // A search of the replays is too much work to repeat every refresh.

export function playButton(game, label = "Play") {
  if (!game.endpoints.websocket || !kindOf(game.game).canBePlayed || !canJoin(game)) return null;
  if (game.full) return el("span.tag", "Full");
  return el(
    "a.button.small.primary",
    { href: `#/play/${game.game}/${game.id}` },
    icon("play"),
    label,
  );
}

export function watchButton(game) {
  if (!canWatch(game)) return null;
  return el("a.button.small", { href: `#/watch/${game.id}` }, icon("eye"), "Watch");
}

export function playerChips(players) {
  const chip = ({ id, name, score }) =>
    el("span.player", seatChip(id), el("bdi.name", name), el("strong", number(score)));
  const more = players.length - PLAYERS_SHOWN;
  return [
    byScore(players).slice(0, PLAYERS_SHOWN).map(chip),
    more > 0 && el("span.muted", `and ${more} more`),
  ];
}

export function kindBadge(kind) {
  return el("span.badge", { "data-kind": kind, "--hue": hueOf(kind) }, kindIcon(kind));
}

function idLink(game) {
  const page = hasEnded(game) ? "replay" : canWatch(game) && "watch";
  return page ? el("a", { href: `#/${page}/${game.id}` }, shortId(game.id)) : shortId(game.id);
}

function endTime({ ended_at: seconds }) {
  const date = new Date(seconds * 1000);
  return el("small", el("time", { datetime: date.toISOString() }, when(date)));
}

export function gameRow(game, actions) {
  const where = game.endpoints.udp
    ? `UDP ${game.endpoints.udp.split(":").at(-1)}`
    : `tick ${number(game.tick)}`;
  return el(
    "li.game",
    { "data-key": game.id },
    kindBadge(game.game),
    el(
      "div.title",
      el("strong", kindOf(game.game).title, game.dialect && [" ", el("span.tag", game.dialect)]),
      el("small", idLink(game), ["", where, ...accessWords(game)].join(" · ")),
      game.ended_at && endTime(game),
    ),
    statePill(game.state),
    el(
      "div.players",
      game.players.length ? playerChips(game.players) : el("span.muted", "No players"),
    ),
    el("div.row.actions", actions(game)),
  );
}

/**
 * `state` is "live", or "ended" for replays. `actions(game)` gives each row's buttons. With the admin's
 * `token`, private games are listed too.
 */
export function gameList({ title, state, actions, empty, signal, tools, token }) {
  const filter = { game: "", search: "" };
  let cursors = [];
  let typing = 0;
  let kept = null;

  function turnTo(pages) {
    cursors = pages;
    view.refresh();
  }
  function narrow(change) {
    Object.assign(filter, change);
    turnTo([]);
  }
  function draw({ games, next }) {
    const turn = (label, pages) =>
      el("button.button.small", { disabled: !pages, onclick: () => turnTo(pages) }, label);
    const pager = el(
      "nav.row.pager",
      { "aria-label": "Pages", "data-key": "pager" },
      turn("Newer", cursors.length ? cursors.slice(0, -1) : null),
      el("span.muted", `Page ${cursors.length + 1}`),
      turn("Older", next && [...cursors, next]),
    );
    const rows = games.map((game) => gameRow(game, actions));
    const isNarrowed = filter.game || filter.search || cursors.length;
    const hint = next ? "None so far. Older searches on." : "Try another name, id or kind.";
    const nothing = isNarrowed || next ? ["No game matches", hint] : empty;
    return [
      games.length ? el("ul.games", rows) : emptyState(...nothing),
      (next || cursors.length > 0) && pager,
    ];
  }
  async function load() {
    const query = { ...filter, limit: PAGE_SIZE, cursor: cursors.at(-1) };
    if (state === "live") return get("api/v1/games", { ...query, state, order: "newest" }, token);
    const asked = JSON.stringify(query);
    if (kept?.asked === asked && Date.now() < kept.until) return kept.page;
    const page = await searchReplays(query, token, signal);
    kept =
      filter.search || filter.game ? { asked, page, until: Date.now() + SEARCH_KEPT_MS } : null;
    return page;
  }
  const view = liveView({ what: "games", signal, load, draw });

  const search = el("input", {
    type: "search",
    placeholder: "Search by player or id",
    "aria-label": "Search by player or id",
    oninput() {
      clearTimeout(typing);
      typing = setTimeout(() => narrow({ search: search.value.trim() }), TYPING_MS);
    },
  });
  const kind = el(
    "select",
    { "aria-label": "Kind of game", onchange: () => narrow({ game: kind.value }) },
    el("option", { value: "" }, "All games"),
    allKinds().map(({ name, title }) => el("option", { value: name }, title)),
  );
  const filters = el("div.row.filters", search, kind, tools);
  const node = el("section.stack", el("header.heading", title, filters), view.node);
  return { node, refresh: view.refresh };
}
