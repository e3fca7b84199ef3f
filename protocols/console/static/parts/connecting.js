// How to connect a client of one's own to each game.

import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { allKinds } from "../lib/kinds.js";
import { copyable } from "./copying.js";
import { kindBadge } from "./game-list.js";
import { liveView } from "./states.js";

const BOT_URL = "YOUR_BOT_URL"; // In a command, it stands for what the visitor has typed.
const USUAL_BOT_URL = "http://127.0.0.1:8000/"; // Where `tickhall bot` listens.
const ADMIN_NOTE = "Run an admin's command in the server's folder, or set TICKHALL_ADMIN_TOKEN.";

// The stock wires, each with a label for each line of its directions.
const WIRES = {
  JsonSocket: {
    name: "JSON over WebSocket",
    text: 'Read each view from the socket, and send an object with your "action".',
    labels: ["The socket for TITLE", "TITLE in a terminal"],
  },
  HttpPoll: {
    name: "HTTP bots",
    text: "We post each view to your bot as JSON, and it answers with an action.",
    labels: ["Start a match (admin)"],
  },
};

function stockGuide(kind, { http }) {
  const { name, title, wires, takes_entrants: takesEntrants, example_action: action } = kind;
  if (!wires.length) {
    const command = `tickhall games create ${name} --url ${http}${takesEntrants ? " --bot builtin" : ""}`;
    const snippets = [["Start a game (admin)", command]];
    return { wire: "No wire", text: "No client can connect to this game.", snippets };
  }
  const label = (type, index) => WIRES[type]?.labels[index]?.replace("TITLE", title) ?? type;
  return {
    wire: wires.map(({ type }) => WIRES[type]?.name ?? type).join(" · "),
    text: wires.map(({ type }) => WIRES[type]?.text ?? "").join(" "),
    snippets: wires.flatMap(({ type, lines }) => [
      ...lines.map((line, index) => [label(type, index), line]),
      ...(type === "JsonSocket" && action ? [["Send to act", `{"action": ${action}}`]] : []),
    ]),
  };
}

/** Quoted for a shell, if it needs to be. */
const quoted = (text) => (/^[\w:/.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function card(kind, addresses, botUrl) {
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
    snippets.map(([label, line]) =>
      copyable(
        label,
        line.replace(BOT_URL, () => quoted(botUrl)),
      ),
    ),
    snippets.some(([label]) => label.endsWith("(admin)")) && el("small", ADMIN_NOTE),
  );
}

export function goToGuide(kind) {
  document.getElementById(`connect-${kind.name}`)?.focus();
}

export function connectingGuide(signal) {
  const cards = (addresses) =>
    allKinds().map((kind) => card(kind, addresses, botUrl.value.trim() || USUAL_BOT_URL));
  const view = liveView({
    what: "addresses",
    ms: 15_000,
    signal,
    load: () => get("console/addresses"),
    draw: (addresses) => el("div.cards", cards(addresses)),
  });
  const botUrl = el("input", { type: "url", value: USUAL_BOT_URL, onchange: view.refresh });
  const api = el("a", { href: "api/v1/openapi.json" }, "The API's description");
  return el(
    "section.stack",
    el("header.heading", el("h2", "Connect your own client"), api),
    allKinds().some((kind) => kind.calls_bots) &&
      el("label.row", el("span.label", "Your HTTP bot's address"), botUrl),
    view.node,
  );
}
