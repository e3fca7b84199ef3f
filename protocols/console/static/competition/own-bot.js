// What the holder of a bot's key can do with it.

import { ApiError, call } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { confirmThen, form } from "../parts/forms.js";
import { toast } from "../parts/states.js";
import { botKey, botPath, isKeyUnsaved, keepKey, replaceKey } from "./bot-key.js";
import { ratingOf } from "./common.js";
import { nameField, urlField } from "./sign-up.js";

const WITHDRAWING = [
  "This is for good. Your bot leaves the ladder and loses its rating, and its key stops working.",
  "In a running tournament it forfeits every match that has not begun, and cannot advance or win.",
  "The matches that it has played stay.",
].join(" ");

/** `open()` draws the page again. */
export function ownBotCard(bot, check, open) {
  const { game } = bot;
  const key = botKey(game);
  const ask = (method, body) => call(method, botPath(key), { body, token: key });
  const previous = { name: bot.name, url: bot.url };

  /** Only what was edited is sent, with what it replaces: another tab may have saved meanwhile. */
  async function submit(values, button) {
    if (button === "check") return check.run({ url: values.url.trim() }, key);
    const body = { previous: {} };
    for (const field of ["name", "url"]) {
      const value = values[field].trim();
      if (value === bot[field] && value === previous[field]) continue;
      body[field] = value;
      body.previous[field] = previous[field];
    }
    await ask("PATCH", body).catch(explainConflict);
    toast("Saved");
    open();
  }
  async function explainConflict(error) {
    const field = error.field?.match(/^previous\.(\w+)/)?.[1];
    if (!field) throw error;
    previous[field] = (await ask("GET"))[field];
    const news = `your bot's ${field === "url" ? "URL" : field} was changed elsewhere, to`;
    const advice = "Nothing was saved. Save again to replace it.";
    throw new ApiError(409, `${news} “${previous[field]}”. ${advice}`, field);
  }
  function forget() {
    keepKey(game, null);
    open();
  }
  function signOut() {
    if (!isKeyUnsaved(game)) return forget();
    confirmThen({
      title: "Have you saved the key?",
      text: "Without it, you need the organiser's help to change your bot.",
      verb: "Sign out anyway",
      act: async () => forget(),
    });
  }
  function showKey() {
    keepKey(game, key, true);
    open();
  }
  const newKey = () =>
    confirmThen({
      title: "Replace the key?",
      text: "The one that you have stops working.",
      verb: "Replace the key",
      act: () => replaceKey(game).then(() => open()),
    });
  const withdraw = () =>
    confirmThen({
      title: `Withdraw ${bot.name}?`,
      text: WITHDRAWING,
      verb: "Withdraw for good",
      async act() {
        await ask("DELETE");
        toast(`${bot.name} is withdrawn`);
        forget();
      },
    });

  return el(
    "section.card.stack",
    el("h2", el("bdi", bot.name)),
    el("p.hint", ratingOf(bot), " ", el("a", { href: `#/bot/${bot.id}` }, "See its matches")),
    form(
      submit,
      [nameField(bot.name), urlField(check, bot.url)],
      [el("button.button.primary", "Save"), el("button.button", { value: "check" }, "Check")],
    ),
    el(
      "div.row",
      el("button.button.small", { onclick: signOut }, "Sign out"),
      el("button.button.small", { onclick: showKey }, "Show my key"),
      el("button.button.small", { onclick: newKey }, "New key"),
      el("button.button.small.danger", { onclick: withdraw }, "Withdraw"),
    ),
  );
}
