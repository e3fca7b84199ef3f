// A bot's key in this tab: getting one so that no lost reply loses it, and showing it until saved.

import { call } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { isUnanswered, sendOnce } from "../lib/idempotency.js";
import { thisTab } from "../lib/storage.js";
import { copyable } from "../parts/copying.js";
import { isDefaultGame } from "./game.js";

const FOR_GOOD_MS = Number.MAX_SAFE_INTEGER;

export const botPath = (key) => `api/v1/bots/${key.split(".")[0].replace(/[^\w-]/g, "") || "none"}`;

/** The tab holds one bot of each game. */
const stored = (game, what = "") => (isDefaultGame(game) ? `bot${what}` : `bot${what}/${game}`);

export const botKey = (game) => thisTab.get(stored(game));
export const isKeyUnsaved = (game) => thisTab.get(stored(game, ".unsaved")) !== null;

/** With null, the tab forgets its key. */
export function keepKey(game, key, isUnsaved = false) {
  thisTab.set(stored(game), key);
  thisTab.set(stored(game, ".unsaved"), isUnsaved ? "yes" : null);
}

/** The fields of a sign-up that may have been made, though no reply said so. */
export const unansweredSignUp = (game) => JSON.parse(thisTab.get(stored(game, ".sign-up")));

export async function signUp(body) {
  const [{ game }, pending] = [body, stored(body.game, ".sign-up")];
  const earlier = thisTab.get(pending);
  thisTab.set(pending, JSON.stringify(body));
  const send = (idempotencyKey) => call("POST", "api/v1/bots", { body, idempotencyKey });
  try {
    // The server tells sign-ups apart by their names, so all attempts can share a key.
    keepKey(game, (await sendOnce(stored(game), null, send, FOR_GOOD_MS)).key, true);
    thisTab.set(pending, null);
  } catch (error) {
    if (error.status >= 400 && error.status < 500) thisTab.set(pending, earlier);
    throw error;
  }
}

export const isNewKeyUnanswered = (game) => isUnanswered(`key.${botPath(botKey(game))}`);

export async function replaceKey(game) {
  const [token, path] = [botKey(game), botPath(botKey(game))];
  const send = (idempotencyKey) => call("POST", `${path}/key`, { token, idempotencyKey });
  keepKey(game, (await sendOnce(`key.${path}`, null, send, FOR_GOOD_MS)).key, true);
}

export function keyCard(game) {
  function saved() {
    keepKey(game, botKey(game));
    card.remove();
  }
  const card = el(
    "section.card.champion",
    { tabindex: -1, "aria-label": "Your bot's key" },
    el(
      "div.stack",
      el("h2", "Save your bot's key"),
      el(
        "p",
        "You need it to change or withdraw your bot. This tab forgets it when you close it, ",
        "and the server cannot show it again.",
      ),
      copyable("Key", botKey(game)),
      el("div.row", el("button.button.primary", { onclick: saved }, "I have saved it")),
    ),
  );
  return card;
}
