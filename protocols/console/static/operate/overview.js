// The first section of Operate: the server's load, its games and its latest errors.

import { poll } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { count, sentence } from "../lib/words.js";
import { confirmThen, field } from "../parts/forms.js";
import { loadingState, toast, warning } from "../parts/states.js";
import { Charts } from "./charts.js";
import { faultList } from "./faults.js";
import { operatedGames } from "./games.js";

function askToDrain(admin) {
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
      const { games } = await admin("POST", "api/v1/drain", {
        deadline_s: Number(values.deadline_s),
      });
      toast(`Draining: ${count(games, "game")} left`);
    },
  });
}

export default function overviewSection({ admin, signal }) {
  const charts = new Charts();
  const [trouble, plots, faults] = [
    el("div"),
    el("div.charts", loadingState("the charts")),
    el("div.stack"),
  ];
  poll({
    ms: 1000,
    signal,
    load: () => admin("GET", "console/overview"),
    show(overview) {
      const { draining, processes } = overview;
      const who =
        draining === processes ? "The server is" : `${draining} of ${processes} processes are`;
      charts.add(overview);
      patch(trouble, draining > 0 && warning(`${who} draining: no new games start there.`));
      patch(plots, charts.draw());
      patch(faults, faultList(overview.errors));
    },
    fail(error) {
      patch(trouble, warning(`${sentence(error.message)} Trying again…`));
    },
  });
  const drain = el("button.button.danger", { onclick: () => askToDrain(admin) }, "Drain");
  return [
    el("section.stack", el("header.heading", el("h2", "Load"), drain), trouble, plots),
    operatedGames(admin, signal),
    el("section.stack", el("h2", "Latest errors"), faults),
  ];
}
