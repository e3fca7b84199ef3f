// The service's events, as they happen. An EventSource cannot send the token, so fetch reads them.

import { el, patch } from "../lib/dom.js";
import { kindOf } from "../lib/kinds.js";
import { sentence, shortId, verdict } from "../lib/words.js";
import { emptyState, loadingState, warning } from "../parts/states.js";
import { table } from "../parts/table.js";

const SHOWN = 100;
const RECONNECT_MS = 2000;
const LEAVINGS = { left: "left", removed: "was removed from", out: "is out of" };

function inWords({ type, data: { game, player, tournament, overload } }) {
  if (overload) return `Node ${shortId(overload.node)}, by limits.${overload.limit}`;
  if (tournament) {
    const { name, winner, state } = tournament;
    return [el("bdi", name), winner ? [" is won by ", el("bdi", winner.name)] : ` is ${state}`];
  }
  const name = `${kindOf(game.game).title} ${shortId(game.id)}${game.private ? " (private)" : ""}`;
  if (player) return [el("bdi", player.name), ` ${LEAVINGS[player.reason] ?? "joined"} ${name}`];
  return type === "game.ended" ? [`${name}: `, el("bdi", verdict(game.players))] : name;
}

const COLUMNS = [
  ["Time", ({ timestamp }) => new Date(timestamp).toLocaleTimeString(), "extra"],
  ["Event", ({ type }) => el("code", type)],
  ["What happened", inWords],
];

/** Calls `take` with each batch of whole messages, until the stream ends. */
async function readMessages(response, take) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const messages = (unfinished + part.value).split("\n\n");
    unfinished = messages.pop();
    take(messages.map((text) => Object.fromEntries(text.split("\n").map(nameAndValue))));
  }
}

const nameAndValue = (line) => line.split(/: (.*)/s, 2);

export default function eventsSection({ token, signal }) {
  const [trouble, content] = [el("div"), el("div", loadingState("the events"))];
  const headers = { Authorization: `Bearer ${token}` };
  let latest = [];

  function take(messages) {
    headers["Last-Event-ID"] = messages.findLast((one) => one.id)?.id ?? headers["Last-Event-ID"];
    const events = messages.filter((one) => one.id && one.data).map((one) => JSON.parse(one.data));
    latest = [...events.reverse(), ...latest].slice(0, SHOWN);
    patch(trouble);
    patch(
      content,
      latest.length
        ? table("Events", COLUMNS, latest, (event) => event.id)
        : emptyState("Listening", "Events show here as they happen."),
    );
  }

  async function listen() {
    let why = "the server cannot be reached";
    try {
      const response = await fetch("api/v1/events", { headers, signal, cache: "no-store" });
      if (response.ok) await readMessages(response, (some) => some.length && take(some));
      else why = (await response.json()).detail;
    } catch {
      // The stream has broken off, or a proxy has answered.
    }
    if (signal.aborted) return;
    patch(trouble, warning(`${sentence(why)} Trying again…`));
    setTimeout(listen, RECONNECT_MS);
  }

  listen();
  const hint = `The latest ${SHOWN} since you opened this page, the newest first.`;
  return el("section.stack", el("h2", "Events"), el("p.hint", hint), trouble, content);
}
