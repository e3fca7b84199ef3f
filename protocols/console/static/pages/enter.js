// #/enter

import { BotCheck } from "../competition/check.js";
import { competitionHeader } from "../competition/common.js";
import { keyCard, ownBotCard } from "../competition/own-bot.js";
import { botPath, returnCard, signUpCard } from "../competition/sign-up.js";
import { get, refusal } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { thisTab } from "../lib/storage.js";
import { sentence } from "../lib/words.js";
import { loadingState, toast, warning } from "../parts/states.js";

export default function enterPage(root) {
  const check = new BotCheck();
  const side = el("div.stack");
  root.append(competitionHeader("enter"), el("div.split.even", side, check.node));

  async function cards(key, isNew) {
    if (!key) {
      const { sign_up: state } = await get("api/v1/bots", { limit: 1 });
      return [signUpCard(state, check, (made) => open(made, true)), returnCard(open)];
    }
    const bot = await get(botPath(key), {}, key);
    if (isNew) check.run({}, key).catch((error) => toast(sentence(refusal(error).message)));
    return [ownBotCard(bot, key, check, open)];
  }

  async function open(key, isNew = false) {
    thisTab.set("bot", key);
    const fresh = isNew ? [keyCard(key)] : []; // Shown whatever else fails: there is no other copy.
    side.replaceChildren(...fresh, loadingState("the sign-up"));
    try {
      side.replaceChildren(...fresh, ...(await cards(key, isNew)));
    } catch (error) {
      const { status, message } = refusal(error);
      if (key && (status === 401 || status === 404)) return open(null);
      const again = el("button.button", { onclick: () => open(key, isNew) }, "Try again");
      side.replaceChildren(...fresh, warning(sentence(message)), again);
    }
  }
  open(thisTab.get("bot"));
}
