// #/enter, with ?game=NAME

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
import { gameOf } from "../competition/game.js";
import { ownBotCard } from "../competition/own-bot.js";
import { returnCard, signUpCard } from "../competition/sign-up.js";
import { get, refusal } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { sentence } from "../lib/words.js";
import { loadingState, toast, warning } from "../parts/states.js";

const isUnknownKey = ({ status }) => status === 401 || status === 404;

/** The key has stopped working. That may be our own doing, in a request whose reply was lost. */
async function recoverOrForgetKey(game) {
  if (!isNewKeyUnanswered(game)) return keepKey(game, null);
  await replaceKey(game).catch((error) => {
    if (!isUnknownKey(error)) throw error;
    keepKey(game, null);
  });
}

export default function enterPage(root, route) {
  const game = gameOf(route);
  const check = new BotCheck();
  const side = el("div.stack");
  root.append(competitionHeader("enter", game).node, el("div.split.even", side, check.node));

  async function cards(key, isNew) {
    if (!key) {
      check.keepOnlyFor(null);
      const { sign_up: state } = await get("api/v1/bots", { game, limit: 1 });
      return [signUpCard(game, state, check, open), returnCard(game, open)];
    }
    const bot = await get(botPath(key), {}, key);
    check.keepOnlyFor(bot.url);
    const complain = (error) => toast(sentence(refusal(error).message));
    if (isNew) check.run({ url: bot.url }, key, { scrolls: false }).catch(complain);
    return [ownBotCard(bot, check, open)];
  }

  async function open(isNew = false) {
    const [key, rest] = [botKey(game), el("div.stack", loadingState("the sign-up"))];
    const unsaved = key && isKeyUnsaved(game) ? [keyCard(game)] : []; // Shown whatever else fails.
    side.replaceChildren(...unsaved, rest);
    unsaved[0]?.focus();
    try {
      const shown = await cards(key, isNew).catch((error) => {
        if (!(key && isUnknownKey(error))) throw error;
        return recoverOrForgetKey(game);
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
