// #/operate. The token stays in this tab and goes out only as a header that we add, so no other
// site can make the browser send it.

import { call, get, poll } from "../lib/api.js";
import { el, patch, setTitle } from "../lib/dom.js";
import { thisTab } from "../lib/storage.js";
import { count, sentence } from "../lib/words.js";
import { Charts } from "../operate/charts.js";
import { faultList } from "../operate/faults.js";
import { operatedGames } from "../operate/games.js";
import { confirmThen, field, form } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { loadingState, toast, warning } from "../parts/states.js";

const OVERVIEW = "console/overview";

export default function operatePage(root, _route, signal) {
  setTitle("Operate");
  let session = null;
  signal.addEventListener("abort", () => session?.abort());
  function enter(token, why = "") {
    thisTab.set("admin", token);
    session?.abort();
    session = new AbortController();
    const leave = (reason) => enter(null, reason);
    root.replaceChildren(
      ...(token ? dashboard(token, leave, session.signal) : [signIn(enter, why)]),
    );
    root.querySelector("[type=password]")?.focus();
  }
  enter(thisTab.get("admin"));
}

function signIn(enter, why) {
  async function submit(values) {
    const token = values.Authorization.trim();
    await get(OVERVIEW, {}, token);
    enter(token);
  }
  const input = el("input", {
    name: "Authorization",
    type: "password",
    required: true,
    autocomplete: "off",
  });
  const hint = "It is TICKHALL_ADMIN_TOKEN, or the file admin-token in the server's data folder.";
  return el(
    "section.card.stack.narrow",
    el("h1", icon("lock"), " Operate"),
    why
      ? warning(why)
      : el("p.hint", "Watch the server's load, and start, pause or end its games."),
    form(submit, field("Admin token", input, hint), el("button.button.primary", "Sign in")),
  );
}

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

function dashboard(token, leave, signal) {
  const admin = (method, path, body) => call(method, path, { body, token });
  const charts = new Charts();
  const [trouble, plots, faults] = [
    el("div"),
    el("div.charts", loadingState("the charts")),
    el("div.stack"),
  ];
  poll({
    ms: 1000,
    signal,
    load: () => admin("GET", OVERVIEW),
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
      if (error.status === 401) leave("The server no longer takes that token.");
      else patch(trouble, warning(`${sentence(error.message)} Trying again…`));
    },
  });
  const tools = el(
    "div.row",
    el("button.button.danger", { onclick: () => askToDrain(admin) }, "Drain"),
    el("button.button", { onclick: () => leave("") }, "Sign out"),
  );
  return [
    el("section.stack", el("header.heading", el("h1", "Operate"), tools), trouble, plots),
    operatedGames(admin, signal),
    el("section.stack", el("h2", "Latest errors"), faults),
  ];
}
