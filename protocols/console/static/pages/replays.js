// #/replays

import { el, setTitle } from "../lib/dom.js";
import { gameList } from "../parts/game-list.js";
import { icon } from "../parts/icons.js";
import { openFileButton } from "../parts/replay-file.js";

export default function replaysPage(root, _route, signal) {
  setTitle("Replays");
  const games = gameList({
    title: el("h1", "Replays"),
    state: "ended",
    actions: (game) =>
      el("a.button.small", { href: `#/replay/${game.id}` }, icon("play"), "Replay"),
    empty: ["No game has ended yet", "Every game gets a replay when it ends."],
    tools: openFileButton(),
    signal,
  });
  root.append(games.node);
}
