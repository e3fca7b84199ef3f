// How to connect a client of one's own to each game.

import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { allKinds } from "../lib/kinds.js";
import { copyable } from "./copying.js";
import { kindBadge } from "./game-list.js";
import { liveView } from "./states.js";

// The stock wires, each with a label for each line of its directions.
const WIRES = {
  JsonSocket: {
    name: "JSON over WebSocket",
    text: 'Read each view from the socket, and send {"action": ACTION}.',
    labels: ["The socket for TITLE", "TITLE in a terminal"],
  },
  HttpPoll: {
    name: "HTTP bots",
    text: "We post each view to your bot as JSON, and it answers with an action.",
    labels: ["Start a match (admin)"],
  },
};

function stockGuide({ name, title, wires, takes_entrants: takesEntrants }, { http }) {
  if (!wires.length) {
    const command = `tickhall games create ${name} --url ${http}${takesEntrants ? " --bot builtin" : ""}`;
    const snippets = [["Start a game (admin)", command]];
    return { wire: "No wire", text: "No client can connect to this game.", snippets };
  }
  const label = (type, index) => WIRES[type]?.labels[index]?.replace("TITLE", title) ?? type;
  return {
    wire: wires.map(({ type }) => WIRES[type]?.name ?? type).join(" · "),
    text: wires.map(({ type }) => WIRES[type]?.text ?? "").join(" "),
    snippets: wires.flatMap(({ type, lines }) =>
      lines.map((line, index) => [label(type, index), line]),
    ),
  };
}

function card(kind, addresses) {
  const { wire, text, snippets } = kind.artwork.guide?.(addresses) ?? stockGuide(kind, addresses);
  const heading = el(
    "header.row.unbroken",
    kindBadge(kind.name),
    el("div.title", el("h3", kind.title), el("small", wire)),
  );
  return el(
    "article.card.stack",
    { id: `connect-${kind.name}`, tabindex: -1 },
    heading,
    el("p.hint", text),
    snippets.map((one) => copyable(...one)),
  );
}

export function goToGuide(kind) {
  document.getElementById(`connect-${kind.name}`)?.focus();
}

export function connectingGuide(signal) {
  const load = () => get("console/addresses");
  const draw = (addresses) =>
    el(
      "div.cards",
      allKinds().map((kind) => card(kind, addresses)),
    );
  const api = el("a", { href: "api/v1/openapi.json" }, "The API's description");
  return el(
    "section.stack",
    el("header.heading", el("h2", "Connect your own client"), api),
    liveView({ what: "addresses", ms: 15_000, signal, load, draw }).node,
  );
}
