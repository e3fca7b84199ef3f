// The live games, with what an operator can do to each.

import { refusal } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { gameName } from "../lib/kinds.js";
import { thisTab } from "../lib/storage.js";
import { sentence } from "../lib/words.js";
import { confirmThen } from "../parts/forms.js";
import { gameList, watchButton } from "../parts/game-list.js";
import { showSettings } from "../parts/game-settings.js";
import { icon } from "../parts/icons.js";
import { toast } from "../parts/states.js";
import { askForNewGame } from "./new-game.js";
import { showOccupants } from "./occupants.js";

export function operatedGames(admin, signal) {
  async function change(method, game, path, done) {
    await admin(method, `api/v1/games/${game.id}${path}`);
    toast(done);
    list.refresh();
  }

  function hold(game, verb) {
    change("POST", game, `/${verb}`, `${gameName(game)} is ${verb}d`).catch((error) =>
      toast(sentence(refusal(error).message)),
    );
  }

  function end(game) {
    confirmThen({
      title: `End ${gameName(game)}?`,
      text: "Its players are told, and its scores stand as they are.",
      verb: "End the game",
      act: () => change("DELETE", game, "", `${gameName(game)} has ended`),
    });
  }

  function actions(game) {
    const isPaused = game.state === "paused";
    const showPlayers = () => showOccupants({ admin, game, signal, onRemoved: list.refresh });
    return [
      watchButton(game),
      el(
        "button.button.small",
        { onclick: () => hold(game, isPaused ? "resume" : "pause") },
        isPaused ? "Resume" : "Pause",
      ),
      el(
        "button.button.small",
        { onclick: showPlayers, disabled: !game.players.length },
        "Players",
      ),
      el("button.button.small", { onclick: () => showSettings(game, admin) }, "Settings"),
      el("button.button.small.danger", { onclick: () => end(game) }, "End"),
    ];
  }

  const create = { onclick: () => askForNewGame(admin, list.refresh) };
  const list = gameList({
    title: el("h2", "Games"),
    state: "live",
    actions,
    empty: ["No game is on", "Create one with New game."],
    signal,
    token: thisTab.get("admin"),
    tools: el("button.button.primary", create, icon("plus"), "New game"),
  });
  return list.node;
}
