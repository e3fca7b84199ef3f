// #/play/KIND, #/play/KIND/new and #/play/KIND/ID

import { Theatre } from "../parts/theatre.js";
import { playDynablaster } from "../play/dynablaster.js";
import { playNuggets } from "../play/nuggets.js";

const GAMES = new Map([
  ["dynablaster", playDynablaster],
  ["nuggets", playNuggets],
]);

export default function playPage(root, { parts: [kind, game] }, signal) {
  const theatre = new Theatre(signal);
  root.append(theatre.node);
  if (!GAMES.has(kind)) return theatre.sayOver("People can play Dynablaster and Nuggets", null);
  theatre.name(kind);
  theatre.node.classList.add("playing");
  GAMES.get(kind)(theatre, game, signal);
}
