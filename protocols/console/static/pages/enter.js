// #/enter

import {
  botKey,
  botPath,
  isKeyUnsaved,
  isNewKeyUnanswered,
  keepKey,
  keyCard,
  replaceKey,
} from "../competition/bot-key.js";
import { BotCheck } from "../competition/check.js";
import { competitionHeader } from "../competition/common.js";
import { ownBotCard } from "../competition/own-bot.js";
import { returnCard, signUpCard } from "../competition/sign-up.js";
import { get, refusal } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { sentence } from "../lib/words.js";
import { loadingState, toast, warning } from "../parts/states.js";

const isUnknownKey = ({ status }) => status === 401 || status === 404;

/** The key has stopped working. That may be our own doing, in a request whose reply was lost. */
async function recoverOrForgetKey() {
  if (!isNewKeyUnanswered()) return keepKey(null);
  await replaceKey().catch((error) => {
    if (!isUnknownKey(error)) throw error;
    keepKey(null);
  });
}

export default function enterPage(root) {
  const check = new BotCheck();
  const side = el("div.stack");
  root.append(competitionHeader("enter"), el("div.split.even", side, check.node));

  async function cards(key, isNew) {
    if (!key) {
      check.keepOnlyFor(null);
      const { sign_up: state } = await get("api/v1/bots", { limit: 1 });
      return [signUpCard(state, check, open), returnCard(open)];
    }
    const bot = await get(botPath(key), {}, key);
    check.keepOnlyFor(bot.url);
    const complain = (error) => toast(sentence(refusal(error).message));
    if (isNew) check.run({ url: bot.url }, key, { scrolls: false }).catch(complain);
    return [ownBotCard(bot, check, open)];
  }

  async function open(isNew = false) {
    const [key, rest] = [botKey(), el("div.stack", loadingState("the sign-up"))];
    const unsaved = key && isKeyUnsaved() ? [keyCard()] : []; // Shown whatever else fails.
    side.replaceChildren(...unsaved, rest);
    unsaved[0]?.focus();
    try {
      const shown = await cards(key, isNew).catch((error) => {
        if (!(key && isUnknownKey(error))) throw error;
        return recoverOrForgetKey();
      });
      if (shown) rest.replaceChildren(...shown);
      else open();
    } catch (error) {
      const again = el("button.button", { onclick: () => open(isNew) }, "Try again");
      rest.replaceChildren(warning(sentence(refusal(error).message)), again);
    }
  }
  open();
}
