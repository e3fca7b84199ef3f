// The forms with which an entrant signs a bot up, or comes back to it.

import { ApiError, call, get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { field, form } from "../parts/forms.js";
import { emptyState } from "../parts/states.js";

const SHUT = {
  closed: ["Sign-up is closed", "An organiser opens it by setting an invitation code."],
  full: ["Sign-up is full", "Ask the organiser for a place."],
};

export function nameField(value = "") {
  return field(
    "Bot's name",
    el("input", { name: "name", value, maxlength: 50, autocomplete: "off" }),
  );
}

export function urlField(value = "") {
  const input = el("input", {
    name: "url",
    value,
    required: true,
    inputmode: "url",
    autocapitalize: "off",
  });
  input.placeholder = "http://192.0.2.7:9000/";
  return field("Bot's URL", input, "The server must be able to reach it. Nobody else sees it.");
}

export const botPath = (key) => `api/v1/bots/${key.split(".")[0].replace(/[^\w-]/g, "") || "none"}`;

/** `state` is the API's word for sign-up. `onKey` gets the new bot's key. */
export function signUpCard(state, check, onKey) {
  if (state !== "open") return emptyState(...SHUT[state]);
  async function submit({ name, url, invitation }, button) {
    const entry = { url: url.trim(), invitation: invitation.trim() };
    if (button === "check") return check.run(entry);
    if (!name.trim()) throw new ApiError(400, "give your bot a name", "name");
    const { key } = await call("POST", "api/v1/bots", { body: { ...entry, name: name.trim() } });
    onKey(key);
  }
  const code = el("input", {
    name: "invitation",
    required: true,
    autocomplete: "off",
    autocapitalize: "off",
  });
  return el(
    "section.card.stack",
    el("h2", "Enter a bot"),
    el(
      "p.hint",
      "A bot is a small HTTP server. Each tick it gets the board as JSON, and answers L, R, U, D, or a bomb's countdown from 1 to 9.",
    ),
    form(
      submit,
      [nameField(), urlField(), field("Invitation code", code, "The organiser has it.")],
      [
        el("button.button.primary", "Sign up"),
        el("button.button", { value: "check" }, "Check it first"),
      ],
    ),
  );
}

export function returnCard(onKey) {
  async function submit(values) {
    const key = values.Authorization.trim();
    await get(botPath(key), {}, key).catch((error) => {
      throw error.status === 404
        ? new ApiError(401, "no bot has that key", "Authorization")
        : error;
    });
    onKey(key);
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
