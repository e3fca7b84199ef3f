// Ordering a drain, and following it to its end.

import { el, patch } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { confirmThen, field } from "../parts/forms.js";
import { emptyState, toast } from "../parts/states.js";

export function askToDrain(admin, done) {
  const deadline = el("input", {
    name: "deadline_s",
    type: "number",
    min: 0,
    max: 86_400,
    value: 600,
    required: true,
  });
  confirmThen({
    title: "Drain the server?",
    text: "It takes no new games, and stops when those in play have ended. This cannot be undone.",
    verb: "Drain and stop",
    fields: field(
      "Seconds to wait at most",
      deadline,
      "Games that are left go on at the next start.",
    ),
    async act(values) {
      await admin("POST", "api/v1/drain", { deadline_s: Number(values.deadline_s) });
      done();
    },
  });
}

function progressWords({ games, seconds_left: seconds, done }) {
  if (done) return "It is saving any games that are left, and stopping.";
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return `It waits for ${count(games, "game")}, for ${clock} at most. No new games start there.`;
}

/** Shows the drains' progress above `content`, and in its place once the server has stopped. */
export class DrainView {
  #progress = el("div.stack");
  #content;
  #drains = new Map();
  #most = new Map(); // The games that each drain has waited for at once.

  constructor(...content) {
    this.#content = el("div.stack.roomy", content);
    this.node = el("div.stack", this.#progress, this.#content);
  }

  /** `drains` has each draining server's progress, by its id. `isAll` if no other is serving. */
  show(drains, isAll) {
    const ended = [...this.#drains].some(([id, { done }]) => done && !drains[id]);
    if (ended && !this.#content.hidden) toast("A server has drained and stopped");
    this.#drains = new Map(Object.entries(drains));
    this.#content.hidden = false;
    const card = ([id, drain]) => {
      const most = Math.max(drain.games, this.#most.get(id) ?? 1);
      this.#most.set(id, most);
      const share = drain.done ? 1 : 1 - drain.games / most;
      return el(
        "div.card.stack",
        { "data-key": id },
        el("strong", { role: "status" }, `${isAll ? "The" : "A"} server is draining`),
        el("p", progressWords(drain)),
        el("div.progress", el("span.meter", { "--share": `${100 * share}%` })),
      );
    };
    patch(this.#progress, [...this.#drains].map(card));
  }

  /** Whether a drain explains this failure. If so, the view says that in place of all else. */
  explains(error) {
    if (error.status !== 0 || !this.#drains.size) return false;
    const [title, text] = [...this.#drains.values()].every(({ done }) => done)
      ? ["The server has drained and stopped", "Games that were left go on at its next start."]
      : ["The server has stopped", "It was still draining when it last answered. See its log."];
    this.#content.hidden = true;
    patch(this.#progress, emptyState(title, `${text} This page comes back when the server does.`));
    return true;
  }
}
