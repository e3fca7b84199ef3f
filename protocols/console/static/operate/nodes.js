// #/operate/nodes lists the service's nodes, and #/operate/nodes/ID adds the games on one.

import { poll } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { capital, number, sentence, spaced, when } from "../lib/words.js";
import { gameRow, watchButton } from "../parts/game-list.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState, loadingState, warning } from "../parts/states.js";
import { table } from "../parts/table.js";
import { DrainView } from "./drain.js";

const PAGE_SIZE = 12;

function gameCounts({ games, state }) {
  if (state === "no_answer") return "Unknown";
  const kinds = Object.entries(games).sort();
  return kinds.map(([kind, total]) => `${number(total)} ${kind}`).join(", ") || "None";
}

const COLUMNS = [
  [
    "Node",
    ({ id, name, leader }) => [
      el("a", { href: `#/operate/nodes/${id}` }, name),
      leader && [" ", el("span.tag", "Leader")],
    ],
  ],
  ["State", ({ state }) => capital(spaced(state))],
  ["Games", gameCounts],
  ["Version", ({ version }) => version, "extra"],
  ["Process", ({ pid }) => pid, "extra numeric"],
  ["Started", ({ started_at: at }) => at && when(new Date(at)), "extra"],
];

function gamesOf(nodeId, admin, signal) {
  const path = `api/v1/nodes/${encodeURIComponent(nodeId)}/games`;
  const row = (game) => gameRow(game, watchButton);
  return pagedView({
    what: "its games",
    labels: ["Newer", "Older"],
    signal,
    load: (cursor) => admin("GET", `${path}?limit=${PAGE_SIZE}&cursor=${cursor ?? 0}`),
    draw: ({ games }, pager) => [
      games.length ? el("ul.games", games.map(row)) : emptyState("No game is on this node"),
      pager,
    ],
  }).node;
}

export default function nodesSection({ admin, signal, route: { parts } }) {
  const [chosen] = parts;
  const [trouble, list] = [el("div"), el("div", loadingState("the nodes"))];
  const heading = el("h2", "Games on this node");
  const hint = "Each process is a node, and so is each worker. Choose one to see its games.";
  const view = new DrainView(
    el("section.stack", el("h2", "Nodes"), el("p.hint", hint), trouble, list),
    chosen && el("section.stack", heading, gamesOf(chosen, admin, signal)),
  );
  poll({
    ms: 1000,
    signal,
    load: () => admin("GET", "api/v1/nodes"),
    show({ nodes }) {
      const draining = nodes.filter((node) => node.drain);
      const drains = Object.fromEntries(draining.map((node) => [node.server, node.drain]));
      const name = nodes.find(({ id }) => id === chosen)?.name;
      view.show(drains, draining.length === nodes.length);
      patch(trouble);
      patch(
        list,
        table("Nodes", COLUMNS, nodes, (node) => node.id),
      );
      if (name) patch(heading, `Games on ${name}`);
    },
    fail(error) {
      patch(trouble, !view.explains(error) && warning(`${sentence(error.message)} Trying again…`));
    },
  });
  return view.node;
}
