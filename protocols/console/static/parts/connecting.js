// How to connect a client of one's own to each game.

import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { KINDS } from "../lib/words.js";
import { copyable } from "./copying.js";
import { kindBadge } from "./game-list.js";
import { liveView } from "./states.js";

function card(kind, wire, text, ...snippets) {
  const heading = el(
    "header.row",
    kindBadge(kind),
    el("div.title", el("h3", KINDS[kind]), el("small", wire)),
  );
  return el(
    "article.card.stack",
    heading,
    el("p.hint", text),
    snippets.map((one) => copyable(...one)),
  );
}

function draw({ http, websocket, udp_host: host, udp_port: port, cs50_port: cs50Port }) {
  const udp = (number) => (host.includes(":") ? `[${host}]:${number}` : `${host}:${number}`);
  return el(
    "div.cards",
    card(
      "dynablaster",
      "JSON over WebSocket",
      'Send {"command": "START"}, then ACT_LEFT, ACT_RIGHT, ACT_UP, ACT_DOWN and ACT_BOMB.',
      ["Dynablaster's socket", `${websocket}/ws/dynablaster`],
      ["Dynablaster in a terminal", `tickhall play dynablaster ${http}`],
    ),
    card(
      "nuggets",
      "Text over UDP",
      "Send PLAY and your name, then KEY and one of the letters hjklyubn. Read each DISPLAY.",
      ["Nuggets' port", udp(port)],
      ["For clients of the cs50 dialect", udp(cs50Port)],
      ["Nuggets in a terminal", `tickhall play nuggets ${host} ${port} NAME`],
    ),
    card(
      "arena",
      "We post to your bot",
      "Each tick your HTTP server gets the board as JSON. Answer L, R, U, D or a bomb's countdown.",
      ["Check your bot", "tickhall check-bot YOUR_BOT_URL"],
      [
        "Start a match (admin)",
        `tickhall games create arena --url ${http} --bot YOUR_BOT_URL --bot builtin`,
      ],
    ),
  );
}

export function connectingGuide(signal) {
  const load = () => get("console/addresses");
  const api = el("a", { href: "api/v1/openapi.json" }, "The API's description");
  return el(
    "section.stack",
    el("header.heading", el("h2", "Connect your own client"), api),
    liveView({ what: "addresses", ms: 15_000, signal, load, draw }).node,
  );
}
