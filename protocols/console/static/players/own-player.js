// What the holder of a player's key can do with it. `reopen()` shows the page afresh.

import { get } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { callAsPlayer, keepPlayer, playerKey, replacePlayerKey } from "../lib/player.js";
import { copyable } from "../parts/copying.js";
import { cancelButton, confirmThen, field, form, openDialog } from "../parts/forms.js";
import { toast } from "../parts/states.js";

export function useKeyButton(reopen) {
  async function submit({ Authorization: typed }) {
    const key = typed.trim();
    const player = keepPlayer(key, await get("api/v1/players/me", {}, key));
    toast(`You are ${player.name}`);
    reopen();
  }
  const input = { name: "Authorization", required: true, autocomplete: "off", spellcheck: "false" };
  const hint = "This browser forgets its present player, so copy that key first if you want it.";
  const onclick = () =>
    openDialog("Use a key from another device", (close) =>
      form(submit, field("Key", el("input", input), playerKey() ? hint : ""), [
        cancelButton(close),
        el("button.button.primary", "Use this key"),
      ]),
    );
  return el("button.button.small", { onclick }, "I have a key");
}

function nameCard({ name }) {
  async function submit(body) {
    keepPlayer(playerKey(), await callAsPlayer("PATCH", "", body));
    toast("Saved");
  }
  const input = { name: "name", value: name, required: true, maxlength: 50 };
  return el(
    "section.card",
    form(submit, field("Name", el("input", input), "Everyone can see it."), [
      el("button.button.primary", "Save"),
    ]),
  );
}

function keyCard(reopen) {
  const shown = el("div");
  const show = () => patch(shown, copyable("Your key", playerKey()));
  const replace = () =>
    confirmThen({
      title: "Replace your key?",
      text: "Your other devices will need the new one.",
      verb: "Replace the key",
      async act() {
        await replacePlayerKey();
        toast("Your key is replaced");
        reopen();
      },
    });
  return el(
    "section.card.stack",
    el("h3", "Another device"),
    el(
      "p.hint",
      "Enter your key there, under “I have a key”. Whoever has it can play as you or delete you. ",
      "Without a copy, clearing this browser loses your player.",
    ),
    shown,
    el(
      "div.row",
      el("button.button.small", { onclick: show }, "Show my key"),
      useKeyButton(reopen),
      el("button.button.small", { onclick: replace }, "New key"),
    ),
  );
}

function deleteButton() {
  const onclick = () =>
    confirmThen({
      title: "Delete your player?",
      text: "Your history, bests and ratings go for good. Games that you played keep the name that you had in them.",
      verb: "Delete for good",
      async act() {
        await callAsPlayer("DELETE");
        keepPlayer(null, null);
        toast("Your player is deleted");
        location.hash = "#/";
      },
    });
  return el("div.row", el("button.button.small.danger", { onclick }, "Delete my player"));
}

export function ownPlayerCards(player, reopen) {
  return el("div.stack", nameCard(player), keyCard(reopen), deleteButton());
}
