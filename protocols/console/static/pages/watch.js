// #/watch/ID

import { getGame, hasEnded } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { reconnecting, watchGame } from "../lib/watching.js";
import { copyable, linkTo } from "../parts/copying.js";
import { playButton } from "../parts/game-list.js";
import { GamePanel } from "../parts/game-panel.js";

export default function watchPage(root, { parts: [id] }, signal) {
  const panel = new GamePanel(signal);
  const join = el("div.row");
  panel.aside.append(join, copyable("Link to this game", linkTo(`#/watch/${id}`)));
  root.append(panel.node);
  watchGame(id || "none", signal, {
    async onScenery(scenery) {
      panel.name(scenery.kind, id);
      panel.setScenery(scenery);
      const game = await getGame(id).catch(() => null);
      patch(join, game && !hasEnded(game) && playButton(game, "Join this game"));
    },
    onFrame(frame) {
      panel.show(frame);
      panel.sayState(frame.state);
    },
    onTrouble: (why) => panel.say(reconnecting(why)),
    onEnd(game) {
      patch(join);
      const title = game?.state === "failed" ? "The game failed" : "Game over";
      panel.sayOver(game ? title : "There is no such game", game);
    },
  });
}
