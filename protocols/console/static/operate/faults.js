// The latest errors in the server's log.

import { el } from "../lib/dom.js";
import { count, when } from "../lib/words.js";
import { emptyState } from "../parts/states.js";

function fault({ event, timestamp, exception, level: _, ...facts }, index, all) {
  const known = Object.entries(facts).filter(([, value]) => value !== null);
  const lines = known.map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  const cause = exception?.trim().split("\n").at(-1) ?? facts.cause;
  const where =
    facts.node ??
    [facts.server, facts.worker && `worker ${facts.worker}`].filter(Boolean).join(" ");
  return el(
    "details.card.fault",
    {
      "data-key": `${timestamp} ${all.slice(0, index).filter((one) => one.timestamp === timestamp).length}`,
    },
    el(
      "summary",
      cause ? `${event}: ${cause} ` : `${event} `,
      el("small", [timestamp && when(new Date(timestamp)), where].filter(Boolean).join(" · ")),
    ),
    el("pre", { tabindex: 0 }, [...lines, exception ?? ""].join("\n")),
  );
}

export function faultList(errors) {
  if (!errors.length)
    return emptyState("No errors", "None has been logged since the server started.");
  return [el("p.hint", `${count(errors.length, "error")}, the newest first.`), errors.map(fault)];
}
