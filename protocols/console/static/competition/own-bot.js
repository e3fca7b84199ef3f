// What the holder of a bot's key can do with it.

import { call } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { copyable } from "../parts/copying.js";
import { confirmThen, form } from "../parts/forms.js";
import { toast } from "../parts/states.js";
import { botPath, nameField, urlField } from "./sign-up.js";

export function keyCard(key) {
  return el(
    "section.card.champion",
    el(
      "div.stack",
      el("h3", "Keep this key: it is shown only now"),
      copyable("It changes or withdraws your bot", key),
    ),
  );
}

/** `open(key, isNew)` shows the page again for a key, or for none. */
export function ownBotCard(bot, key, check, open) {
  const ask = (method, path, body) => call(method, botPath(key) + path, { body, token: key });

  async function submit({ name, url }, button) {
    if (button === "check") return check.run({ url: url.trim() }, key);
    await ask("PATCH", "", { name: name.trim(), url: url.trim() });
    toast("Saved");
    open(key);
  }
  const replaceKey = () =>
    confirmThen({
      title: "Replace the key?",
      text: "The one that you have stops working.",
      verb: "Replace the key",
      act: async () => open((await ask("POST", "/key")).key, true),
    });
  const withdraw = () =>
    confirmThen({
      title: `Withdraw ${bot.name}?`,
      text: "It leaves the ladder. The matches that it has played stay.",
      verb: "Withdraw the bot",
      async act() {
        await ask("DELETE", "");
        toast(`${bot.name} is withdrawn`);
        open(null);
      },
    });

  const record = `Rated ${bot.rating.toFixed(1)} after ${count(bot.matches, "match", "matches")}. `;
  return el(
    "section.card.stack",
    el("h2", el("bdi", bot.name)),
    el("p.hint", record, el("a", { href: `#/bot/${bot.id}` }, "See its matches")),
    form(
      submit,
      [nameField(bot.name), urlField(bot.url)],
      [el("button.button.primary", "Save"), el("button.button", { value: "check" }, "Check")],
    ),
    el(
      "div.row",
      el("button.button.small", { onclick: () => open(null) }, "Sign out"),
      el("button.button.small", { onclick: replaceKey }, "New key"),
      el("button.button.small.danger", { onclick: withdraw }, "Withdraw"),
    ),
  );
}
