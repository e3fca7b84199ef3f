// The forms with which an entrant signs a bot up, or comes back to it.

import { ApiError, get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { kindOf } from "../lib/kinds.js";
import { sentence } from "../lib/words.js";
import { field, form } from "../parts/forms.js";
import { emptyState, warning } from "../parts/states.js";
import { botPath, keepKey, signUp, unansweredSignUp } from "./bot-key.js";
import { isDefaultGame, pageOf } from "./game.js";

const SHUT = {
  closed: ["Sign-up is closed", "An organiser opens it by setting an invitation code."],
  full: ["Sign-up is full", "Ask the organiser for a place."],
};
const TRY_AGAIN = "Sign up again with the same name and URL, in this tab, to get your key.";

export function nameField(value = "") {
  return field("Bot's name", el("input", { name: "name", value, autocomplete: "off" }));
}

/** A change of it takes away a `check` of another URL. */
export function urlField(check, value = "") {
  const input = el("input", {
    name: "url",
    value,
    required: true,
    inputmode: "url",
    autocapitalize: "off",
    oninput: () => check.keepOnlyFor(input.value.trim()),
  });
  input.placeholder = "http://192.0.2.7:9000/";
  return field("Bot's URL", input, "The server must be able to reach it. Nobody else sees it.");
}

function whatItIsAsked(game) {
  if (isDefaultGame(game)) {
    return "Each tick it gets the board as JSON, and answers L, R, U, D, or a bomb's countdown from 1 to 9.";
  }
  const example = kindOf(game).example_action;
  return [
    "Whenever it can move, it gets its view of the game as JSON, and answers with an action in JSON",
    example && [", such as ", el("code", example)],
    ".",
  ];
}

/** `state` is the API's word for sign-up. `onKey(true)` is called once the tab has the new key. */
export function signUpCard(game, state, check, onKey) {
  const earlier = unansweredSignUp(game); // It may have taken the last place.
  if (state !== "open" && !earlier) return emptyState(...SHUT[state]);
  async function submit({ name, url, invitation }, button) {
    const entry = { game, url: url.trim(), invitation: invitation.trim() };
    if (button === "check") return check.run(entry);
    if (!name.trim()) throw new ApiError(400, "give your bot a name", "name");
    await signUp({ ...entry, name: name.trim() }).catch((error) => {
      if (error.status !== 0) throw error;
      throw new ApiError(0, `${sentence(error.message)} ${TRY_AGAIN}`);
    });
    onKey(true);
  }
  const code = el("input", {
    name: "invitation",
    value: earlier?.invitation,
    required: true,
    autocomplete: "off",
    autocapitalize: "off",
  });
  return el(
    "section.card.stack",
    el("h2", "Enter a bot"),
    el("p.hint", "A bot is a small HTTP server. ", whatItIsAsked(game)),
    earlier && warning(`Your last sign-up got no reply. ${TRY_AGAIN}`),
    form(
      submit,
      [
        nameField(earlier?.name),
        urlField(check, earlier?.url),
        field("Invitation code", code, "The organiser has it."),
      ],
      [
        el("button.button.primary", "Sign up"),
        el("button.button", { value: "check" }, "Check it first"),
      ],
    ),
  );
}

export function returnCard(game, onKey) {
  async function submit(values) {
    const key = values.Authorization.trim();
    const bot = await get(botPath(key), {}, key).catch((error) => {
      throw error.status === 404
        ? new ApiError(401, "no bot has that key", "Authorization")
        : error;
    });
    keepKey(bot.game, key);
    if (bot.game === game) onKey();
    else location.hash = pageOf("enter", bot.game);
  }
  const input = el("input", {
    name: "Authorization",
    type: "password",
    required: true,
    autocomplete: "off",
  });
  return el(
    "section.card.stack",
    el("h3", "Already entered?"),
    form(submit, field("Your bot's key", input), el("button.button", "Open my bot")),
  );
}
