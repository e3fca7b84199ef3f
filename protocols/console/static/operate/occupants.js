// The dialog of a live game's players. A removal names the occupant, since seats change hands.

import { ApiError, refusal } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { gameName } from "../lib/kinds.js";
import { sentence } from "../lib/words.js";
import { confirmThen, openDialog } from "../parts/forms.js";
import { seatChip } from "../parts/scores.js";
import { liveView, toast, warning } from "../parts/states.js";
import { askToBan } from "./bans.js";
import { hasScope } from "./own-token.js";

const ENDS = "The game cannot go on without them, so this ends it for everyone.";

async function askToRemove({ admin, game, onRemoved }, { id, name, occupant }) {
  const path = `api/v1/games/${game.id}/players/${encodeURIComponent(id)}`;
  async function wouldEndTheGame() {
    const now = await admin("GET", path).catch(refusal);
    if (now instanceof ApiError && now.status !== 404) throw now;
    if (now.occupant !== occupant) throw new ApiError(409, `${name} has left; nobody was removed`);
    return now.leaving_ends_game;
  }
  let isWarned = await wouldEndTheGame();
  const caution = el("div", isWarned && warning(ENDS));
  confirmThen({
    title: `Remove ${name}?`,
    text: `They lose their seat in ${gameName(game)}, and are told why.`,
    verb: "Remove the player",
    fields: caution,
    async act() {
      if (!isWarned && (await wouldEndTheGame())) {
        isWarned = true;
        patch(caution, warning(ENDS));
        throw new ApiError(409, "the game has changed; press again to remove them even so");
      }
      await admin("DELETE", `${path}?${new URLSearchParams({ occupant })}`);
      toast(`${name} is removed`);
      onRemoved();
    },
  });
}

export function showOccupants({ admin, game, signal, onRemoved }) {
  function seat(player) {
    function button(verb, ask) {
      function onclick() {
        dialog.close();
        ask({ admin, game, onRemoved }, player).catch((error) =>
          toast(sentence(refusal(error).message)),
        );
      }
      const label = `${verb} ${player.name}`;
      return el("button.button.small.danger", { onclick, "aria-label": label }, verb);
    }
    return el(
      "li",
      { "data-key": `${player.id} ${player.occupant}` },
      seatChip(player.id),
      el("bdi.name", player.name),
      hasScope("games:manage") && button("Remove", askToRemove),
      hasScope("bans:manage") && button("Ban", askToBan),
    );
  }
  const shown = new AbortController();
  const view = liveView({
    what: "the players",
    signal: AbortSignal.any([signal, shown.signal]),
    load: () => admin("GET", `api/v1/games/${game.id}/players`),
    draw: ({ players }) =>
      players.length ? el("ul.stack.seats", players.map(seat)) : el("p", "Everyone has left."),
  });
  const dialog = openDialog(`Players of ${gameName(game)}`, (close) =>
    el("div.stack", view.node, el("button.button", { onclick: close }, "Close")),
  );
  dialog.addEventListener("close", () => shown.abort());
}
