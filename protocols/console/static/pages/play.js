// #/play/KIND, #/play/KIND/new and #/play/KIND/ID

import { el } from "../lib/dom.js";
import { kindOf, loadOwnPlay } from "../lib/kinds.js";
import { keepPassFresh } from "../lib/player.js";
import { thisTab } from "../lib/storage.js";
import { GamePanel } from "../parts/game-panel.js";
import { icon } from "../parts/icons.js";
import { GameSounds } from "../play/game-sounds.js";
import { playFromScenes } from "../play/scene-play.js";

export default async function playPage(root, { parts: [name = "", game] }, signal) {
  const [panel, kind] = [new GamePanel(signal), kindOf(name)];
  root.append(panel.node);
  if (!kind.isInstalled) return panel.sayOver("This server has no such game", null);
  panel.name(name);
  if (!kind.canBePlayed) return panel.sayOver(`${kind.title} cannot be played in a browser`, null);
  panel.node.classList.add("playing");
  panel.sounds = new GameSounds(signal);
  const toLobby = el(
    "a.button.small.to-lobby",
    { href: "#/", "aria-label": "Lobby" },
    icon("left"),
  );
  panel.tools.prepend(toLobby, panel.sounds.button);
  panel.node.classList.toggle("matched", thisTab.get(`matched.${game}`) !== null);
  const [play] = await Promise.all([
    loadOwnPlay(kind).catch((error) => error),
    keepPassFresh(signal),
  ]);
  if (signal.aborted) return;
  if (play instanceof Error) {
    reportError(play);
    panel.sayOver("The game's script cannot be loaded", null);
  } else if (play) play(panel, game, signal);
  else playFromScenes(kind, panel, game, signal);
}
