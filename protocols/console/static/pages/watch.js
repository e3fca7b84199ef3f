// #/watch/ID

import { getGame, hasEnded } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { reconnecting, watchGame } from "../lib/watching.js";
import { capital } from "../lib/words.js";
import { accessTags } from "../parts/access.js";
import { copyable, linkTo } from "../parts/copying.js";
import { playButton } from "../parts/game-list.js";
import { GamePanel } from "../parts/game-panel.js";

export default function watchPage(root, { parts: [id] }, signal) {
  const panel = new GamePanel(signal);
  const join = el("div.row");
  panel.aside.append(join, copyable("Link to this game", linkTo(`#/watch/${id}`)));
  root.append(panel.node);
  const tags = el("div.row");
  panel.tools.prepend(tags);
  let [isShown, isOver] = [false, false];

  async function describe() {
    const game = await getGame(id || "none").catch(() => null);
    if (!game || hasEnded(game) || signal.aborted) return;
    panel.name(game.game, id);
    patch(tags, accessTags(game));
    patch(join, playButton(game, "Join this game"));
    if (game.watching !== "delayed" || isShown || isOver) return;
    const text = `It starts in ${game.watch_delay_s} seconds, and stays that far behind the players.`;
    panel.say({ title: "This view is delayed", text, busy: true });
  }

  describe();
  watchGame(id || "none", signal, {
    onScenery(scenery) {
      panel.name(scenery.kind, id);
      panel.setScenery(scenery);
    },
    onFrame(frame) {
      isShown = true;
      panel.show(frame);
      panel.sayState(frame.state);
    },
    onTrouble: (why) => panel.say(reconnecting(why)),
    onRefusal: (why) => panel.sayOver(capital(why), null),
    onEnd(game) {
      isOver = true;
      patch(join);
      const title = game?.state === "failed" ? "The game failed" : "Game over";
      panel.sayOver(game ? title : "There is no such game", game);
    },
  });
}
