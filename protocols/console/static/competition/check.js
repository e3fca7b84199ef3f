// The bot check: the server posts a set of positions to a URL, and says what it made of each reply.

import { call } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { capital, number, sentence } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { emptyState } from "../parts/states.js";
import { requestCommand } from "./request.js";

function position({ position: name, outcome, ms, reply, verdict, advice, command }) {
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
      isFine && advice && el("p.hint", el("strong", "Hint: "), sentence(advice)),
      (!isFine || advice) &&
        el("details", el("summary", "Send this request again"), requestCommand(command)),
    ),
    el("small.time", `${number(ms)} ms`),
  );
}

function report({ passed, summary, advice, positions }, url) {
  return [
    el(
      "h3",
      { class: passed ? "good" : "bad" },
      passed ? "Your bot passed" : "Your bot needs mending",
    ),
    el("p", el("code.said", url)),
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
  #latest = null; // The check that is shown or awaited.
  #result = el("div.stack", { role: "status" });
  node = el("section.stack", el("h2", "Bot check"), this.#result);

  constructor() {
    this.#rest();
  }

  #rest() {
    this.#latest = null;
    patch(
      this.#result,
      emptyState(
        "Not checked yet",
        "We post a few positions to your bot, and say what we made of each reply.",
      ),
    );
  }

  /** A result says nothing about another URL, so it goes, even if it is still on its way. */
  keepOnlyFor(url) {
    if (this.#latest && this.#latest.url !== url) this.#rest();
  }

  async run(body, token = null, { scrolls = true } = {}) {
    const mine = { url: body.url };
    this.#latest = mine;
    patch(
      this.#result,
      el("div.state", el("span.spinner"), el("p", "Posting positions to your bot…")),
    );
    try {
      const result = await call("POST", "api/v1/bot-checks", { body, token });
      if (this.#latest !== mine) return;
      patch(this.#result, report(result, body.url));
      if (scrolls) this.node.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (this.#latest !== mine) return;
      this.#rest();
      throw error;
    }
  }
}
