// The bot check: the server posts a set of positions to a URL, and says what it made of each reply.

import { call } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { capital, number, sentence } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { emptyState } from "../parts/states.js";

function position({ position: name, outcome, ms, reply, verdict }) {
  const isFine = outcome === "ok";
  const mark = {
    class: isFine ? "good" : "bad",
    role: "img",
    "aria-label": isFine ? "Passed" : "Failed",
  };
  return el(
    "li.match",
    el(
      "div",
      el("strong", el("span", mark, icon(isFine ? "check" : "cross")), " ", capital(name)),
      el("p.hint", sentence(verdict), " ", reply ? el("code.said", reply) : null),
    ),
    el("small.time", `${number(ms)} ms`),
  );
}

function report({ passed, summary, advice, positions }) {
  return [
    el(
      "h3",
      { class: passed ? "good" : "bad" },
      passed ? "Your bot passed" : "Your bot needs mending",
    ),
    el("p", sentence(summary)),
    advice.length > 0 &&
      el(
        "ul.steps",
        advice.map((line) => el("li", sentence(line))),
      ),
    el("ul.games", positions.map(position)),
  ];
}

export class BotCheck {
  #result = el("div.stack", { role: "status" });
  node = el("section.stack", el("h2", "Bot check"), this.#result);

  constructor() {
    this.#rest();
  }

  #rest() {
    patch(
      this.#result,
      emptyState(
        "Not checked yet",
        "We post a few boards to your bot, and say what we made of each reply.",
      ),
    );
  }

  async run(body, token = null) {
    patch(
      this.#result,
      el("div.state", el("span.spinner"), el("p", "Posting boards to your bot…")),
    );
    try {
      const result = await call("POST", "api/v1/bot-checks", { body, token });
      patch(this.#result, report(result));
      if (body.url) this.node.scrollIntoView({ block: "nearest" }); // Not away from a new key.
    } catch (error) {
      this.#rest();
      throw error;
    }
  }
}
