// #/watch/ID

import { getGame, hasEnded } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { reconnecting, watchGame } from "../lib/feed.js";
import { copyable, linkTo } from "../parts/copying.js";
import { playButton } from "../parts/game-list.js";
import { Theatre } from "../parts/theatre.js";

export default function watchPage(root, { parts: [id] }, signal) {
  const theatre = new Theatre(signal);
  const join = el("div.row");
  theatre.aside.append(join, copyable("Link to this game", linkTo(`#/watch/${id}`)));
  root.append(theatre.node);
  watchGame(id || "none", signal, {
    async onScenery(scenery) {
      theatre.name(scenery.kind, id);
      theatre.setScenery(scenery);
      const game = await getGame(id).catch(() => null);
      patch(join, game && !hasEnded(game) && playButton(game, "Join this game"));
    },
    onFrame(frame) {
      theatre.show(frame);
      theatre.sayState(frame.state);
    },
    onTrouble: (why) => theatre.say(reconnecting(why)),
    onEnd(game) {
      patch(join);
      const title = game?.state === "failed" ? "The game failed" : "Game over";
      theatre.sayOver(game ? title : "There is no such game", game);
    },
  });
}
