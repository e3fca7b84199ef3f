// The live games, with what an operator can do to each.

import { refusal } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { kindOf } from "../lib/kinds.js";
import { thisTab } from "../lib/storage.js";
import { sentence, shortId } from "../lib/words.js";
import { confirmThen, openDialog } from "../parts/forms.js";
import { gameList, watchButton } from "../parts/game-list.js";
import { icon } from "../parts/icons.js";
import { seatChip } from "../parts/scores.js";
import { toast } from "../parts/states.js";
import { askForNewGame } from "./new-game.js";

const nameOf = (game) => `${kindOf(game.game).title} ${shortId(game.id)}`;

export function operatedGames(admin, signal) {
  async function change(method, game, path, done) {
    await admin(method, `api/v1/games/${game.id}${path}`);
    toast(done);
    list.refresh();
  }

  function hold(game, verb) {
    change("POST", game, `/${verb}`, `${nameOf(game)} is ${verb}d`).catch((error) =>
      toast(sentence(refusal(error).message)),
    );
  }

  function end(game) {
    confirmThen({
      title: `End ${nameOf(game)}?`,
      text: "Its players are told, and its scores stand as they are.",
      verb: "End the game",
      act: () => change("DELETE", game, "", `${nameOf(game)} has ended`),
    });
  }

  function remove(game, player) {
    confirmThen({
      title: `Remove ${player.name}?`,
      text: `They lose their seat in ${nameOf(game)}, and are told why.`,
      verb: "Remove the player",
      act: () => change("DELETE", game, `/players/${player.id}`, `${player.name} is removed`),
    });
  }

  function showPlayers(game) {
    openDialog(`Players of ${nameOf(game)}`, (close) => {
      function seat(player) {
        const onclick = () => {
          close();
          remove(game, player);
        };
        const button = el(
          "button.button.small.danger",
          { onclick, "aria-label": `Remove ${player.name}` },
          "Remove",
        );
        return el("li", seatChip(player.id), el("bdi.name", player.name), button);
      }
      const done = el("button.button", { onclick: close }, "Close");
      return el("div.stack", el("ul.stack.seats", game.players.map(seat)), done);
    });
  }

  function actions(game) {
    const isPaused = game.state === "paused";
    return [
      watchButton(game),
      el(
        "button.button.small",
        { onclick: () => hold(game, isPaused ? "resume" : "pause") },
        isPaused ? "Resume" : "Pause",
      ),
      el(
        "button.button.small",
        { onclick: () => showPlayers(game), disabled: !game.players.length },
        "Players",
      ),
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
