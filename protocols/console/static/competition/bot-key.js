// A bot's key in this tab: getting one so that no lost reply loses it, and showing it until saved.

import { call } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { isUnanswered, sendOnce } from "../lib/idempotency.js";
import { thisTab } from "../lib/storage.js";
import { copyable } from "../parts/copying.js";

const FOR_GOOD_MS = Number.MAX_SAFE_INTEGER;

export const botPath = (key) => `api/v1/bots/${key.split(".")[0].replace(/[^\w-]/g, "") || "none"}`;
export const botKey = () => thisTab.get("bot");
export const isKeyUnsaved = () => thisTab.get("bot.unsaved") !== null;

/** With null, the tab forgets its key. */
export function keepKey(key, isUnsaved = false) {
  thisTab.set("bot", key);
  thisTab.set("bot.unsaved", isUnsaved ? "yes" : null);
}

/** The fields of a sign-up that may have been made, though no reply said so. */
export const unansweredSignUp = () => JSON.parse(thisTab.get("bot.sign-up"));

export async function signUp(body) {
  const earlier = thisTab.get("bot.sign-up");
  thisTab.set("bot.sign-up", JSON.stringify(body));
  const send = (idempotencyKey) => call("POST", "api/v1/bots", { body, idempotencyKey });
  try {
    // The server tells sign-ups apart by their names, so all attempts can share a key.
    keepKey((await sendOnce("bot", null, send, FOR_GOOD_MS)).key, true);
    thisTab.set("bot.sign-up", null);
  } catch (error) {
    if (error.status >= 400 && error.status < 500) thisTab.set("bot.sign-up", earlier);
    throw error;
  }
}

export const isNewKeyUnanswered = () => isUnanswered(`key.${botPath(botKey())}`);

export async function replaceKey() {
  const [token, path] = [botKey(), botPath(botKey())];
  const send = (idempotencyKey) => call("POST", `${path}/key`, { token, idempotencyKey });
  keepKey((await sendOnce(`key.${path}`, null, send, FOR_GOOD_MS)).key, true);
}

export function keyCard() {
  function saved() {
    keepKey(botKey());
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
      copyable("Key", botKey()),
      el("div.row", el("button.button.primary", { onclick: saved }, "I have saved it")),
    ),
  );
  return card;
}
