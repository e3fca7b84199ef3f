// #/play/KIND, #/play/KIND/new and #/play/KIND/ID

import { GamePanel } from "../parts/game-panel.js";
import { playDynablaster } from "../play/dynablaster.js";
import { playNuggets } from "../play/nuggets.js";

const GAMES = new Map([
  ["dynablaster", playDynablaster],
  ["nuggets", playNuggets],
]);

export default function playPage(root, { parts: [kind, game] }, signal) {
  const panel = new GamePanel(signal);
  root.append(panel.node);
  if (!GAMES.has(kind)) return panel.sayOver("People can play Dynablaster and Nuggets", null);
  panel.name(kind);
  panel.node.classList.add("playing");
  GAMES.get(kind)(panel, game, signal);
}
