// The lobby's live board: the most watchable game there is, and then the next.

import { Viewport } from "../boards/viewport.js";
import { get, poll } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { competitionKind, kindOf } from "../lib/kinds.js";
import { watchGame } from "../lib/watching.js";
import { playerChips } from "./game-list.js";
import { icon } from "./icons.js";
import { statePill } from "./states.js";

async function choose() {
  const contest = { game: competitionKind()?.name, state: "running" };
  for (const query of [contest, { state: "running" }, { state: "live" }]) {
    const { games } = await get("api/v1/games", { ...query, limit: 20 });
    const game = games.find((one) => !one.watching);
    if (game) return game;
  }
  return null;
}

export function featuredGame(signal) {
  const viewport = new Viewport(signal);
  const [caption, players, notice] = [el("header.row"), el("div.players"), el("div.notice")];
  const say = (text) => patch(notice, text && el("div", el("p", text)));
  let shown = null;
  viewport.node.append(notice);
  say("Looking for a game to show…");
  signal.addEventListener("abort", () => shown?.watching.abort());

  function feature(game) {
    if (!game) return say("No game is on. Start one, and it will show here.");
    if (game.id === shown?.id) return;
    shown?.watching.abort();
    shown = { id: game.id, state: game.state, watching: new AbortController() };
    const watch = el("a.button.small", { href: `#/watch/${game.id}` }, icon("expand"), "Watch");
    watchGame(game.id, shown.watching.signal, {
      onScenery: (scenery) => viewport.setScenery(scenery),
      onFrame(frame) {
        shown.state = frame.state;
        say(null);
        viewport.showLive(frame);
        patch(
          caption,
          statePill(frame.state),
          el("strong", kindOf(game.game).title),
          watch.cloneNode(true),
        );
        patch(players, playerChips(frame.players));
      },
      onTrouble(why) {
        say(`${why} Reconnecting…`);
        patch(caption, statePill("offline"), el("strong", kindOf(game.game).title));
      },
      onEnd() {
        shown = null;
        lookAgain();
      },
    });
  }
  const lookAgain = poll({
    ms: 3000,
    signal,
    load: async () => (shown?.state === "running" ? shown : choose()),
    show: feature,
    fail: () => say("The server cannot be reached. Trying again…"),
  });
  return el("section.featured", { "aria-label": "A live game" }, caption, viewport.node, players);
}
