// The first section of Operate: the server's load, its games and its latest errors.

import { poll } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { sentence } from "../lib/words.js";
import { loadingState, warning } from "../parts/states.js";
import { Charts } from "./charts.js";
import { askToDrain, DrainView } from "./drain.js";
import { faultList } from "./faults.js";
import { operatedGames } from "./games.js";

export default function overviewSection({ admin, signal }) {
  const charts = new Charts();
  const [trouble, plots, faults] = [
    el("div"),
    el("div.charts", loadingState("the charts")),
    el("div.stack"),
  ];
  const onclick = () => askToDrain(admin, refresh);
  const drain = el("button.button.danger", { onclick }, "Drain");
  const view = new DrainView(
    el("section.stack", el("header.heading", el("h2", "Load"), drain), trouble, plots),
    operatedGames(admin, signal),
    el("section.stack", el("h2", "Latest errors"), faults),
  );
  const refresh = poll({
    ms: 1000,
    signal,
    load: () => admin("GET", "console/overview"),
    show(overview) {
      const { draining, processes, drains = {} } = overview;
      const stopping = !Object.keys(drains).length && draining > 0;
      const words = `${draining} of ${processes} processes are stopping: no new games start there.`;
      charts.add(overview);
      view.show(drains, draining === processes);
      patch(trouble, stopping && el("p.hint", words));
      patch(plots, charts.draw());
      patch(faults, faultList(overview.errors));
    },
    fail(error) {
      patch(trouble, !view.explains(error) && warning(`${sentence(error.message)} Trying again…`));
    },
  });
  return view.node;
}
