// The dialog that shows one game's settings.

import { refusal } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { gameName } from "../lib/kinds.js";
import { capital, sentence, spaced } from "../lib/words.js";
import { openDialog } from "./forms.js";
import { loadingState, warning } from "./states.js";

function shown(value) {
  if (value === null) return el("span.muted", "Not set");
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
    return el("span.muted", "Too large to show here; see tickhall games settings");
  }
  if (typeof value !== "string") return JSON.stringify(value);
  return value.includes("\n") ? el("pre", { tabindex: 0 }, value) : value;
}

function settingList({ settings, withheld }) {
  const row = (name, value) => el("div", el("dt", capital(spaced(name))), el("dd", value));
  return el(
    "dl.game-settings",
    Object.entries(settings).map(([name, value]) => row(name, shown(value))),
    withheld.map((name) => row(name, el("span.muted", "Secret until the game ends"))),
  );
}

/** `ask(method, path)` calls the server. A live game's settings take an operator's token. */
export async function showSettings(game, ask) {
  const content = el("div", loadingState("the settings"));
  openDialog(`Settings of ${gameName(game)}`, (close) =>
    el("div.stack", content, el("button.button", { onclick: close }, "Close")),
  );
  try {
    patch(content, settingList(await ask("GET", `api/v1/games/${game.id}/settings`)));
  } catch (error) {
    patch(content, warning(sentence(refusal(error).message)));
  }
}
