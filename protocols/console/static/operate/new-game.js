// The form for a new game, made from the settings in the API's description.

import { ApiError, get, hasEnded } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { sendOnce } from "../lib/idempotency.js";
import { keepInvitation } from "../lib/invitations.js";
import { gameName, kindOf } from "../lib/kinds.js";
import { capital, spaced } from "../lib/words.js";
import { copyable, linkTo } from "../parts/copying.js";
import { cancelButton, field, form, openDialog } from "../parts/forms.js";
import { toast } from "../parts/states.js";

const PREFIX = "settings.";

/**
 * By kind of game, each setting's schema with references followed and any "or null" taken off.
 * Its default is the one that the server has now, where the description has the built-in one.
 */
async function loadSettings(admin) {
  const [description, defaults] = await Promise.all([
    get("api/v1/openapi.json"),
    admin("GET", "console/defaults"),
  ]);
  const { schemas } = description.components;
  function configured(kind, name, schema) {
    const { settings = {}, withheld = [] } = defaults[kind] ?? {};
    return { ...plain(schema), default: settings[name], isWithheld: withheld.includes(name) };
  }
  function plain({ $ref, anyOf, ...schema }) {
    const choices = anyOf?.filter((one) => one.type !== "null");
    const inner = $ref ? schemas[$ref.split("/").at(-1)] : choices?.length === 1 && choices[0];
    return inner ? { ...plain(inner), ...schema } : schema;
  }
  const kinds = schemas.NewGame.oneOf.map(({ properties: { game, settings } }) => [
    game.const,
    Object.entries(plain(settings).properties ?? {}).map(([name, one]) => [
      name,
      configured(game.const, name, one),
    ]),
  ]);
  return new Map(kinds);
}

function defaultText({ default: usual, isWithheld }) {
  if (isWithheld) return "Set on the server";
  return typeof usual === "string" ? usual : JSON.stringify(usual ?? undefined);
}

/** An exclusive bound is left for the server to check. */
function numberInput(name, schema) {
  const { type, minimum = -Infinity, maximum = Infinity } = schema;
  const min = Math.max(minimum, Number.MIN_SAFE_INTEGER);
  const max = Math.min(maximum, Number.MAX_SAFE_INTEGER);
  const step = type === "number" && "any";
  return el("input", { name, type: "number", min, max, step, placeholder: defaultText(schema) });
}

const isNumber = ({ type }) => type === "integer" || type === "number";

function control(name, schema) {
  const choices = schema.type === "boolean" ? [true, false] : schema.enum;
  if (choices) {
    const option = (one) => el("option", { value: JSON.stringify(one) }, `${one}` || "(empty)");
    const usual = el("option", { value: "" }, `Default: ${defaultText(schema) || "none"}`);
    return el("select", { name }, usual, choices.map(option));
  }
  if (isNumber(schema)) return numberInput(name, schema);
  const placeholder = defaultText(schema);
  return el("textarea", { name, rows: 2, placeholder, spellcheck: "false" });
}

function readSetting(text, schema) {
  if (schema.enum) return JSON.parse(text);
  if (isNumber(schema)) return Number(text);
  try {
    return schema.type === "string" ? text : JSON.parse(text);
  } catch {
    return text; // The server says what it expected.
  }
}

function readSettings(schemas, values) {
  const given = schemas.filter(([name]) => values[PREFIX + name]);
  return Object.fromEntries(
    given.map(([name, schema]) => [name, readSetting(values[PREFIX + name], schema)]),
  );
}

function readBots(text = "") {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter(Boolean).map((line, index) => {
    const [, name, url] = line.match(/^(?:([^=:/]+)=)?(.*)$/);
    return { name: name?.trim() || `bot ${index + 1}`, url: url.trim() };
  });
}

function botsField({ bots, calls_bots: callsBots }) {
  const usual = bots.length ? "builtin\nbuiltin" : "";
  const input = el("textarea", { name: "bots", rows: 3, spellcheck: "false" }, usual);
  const choices = [...(callsBots ? ["a URL", "NAME=URL"] : []), ...bots];
  const hint = new Intl.ListFormat("en", { type: "disjunction" }).format(choices);
  return field("Bots", input, `One a line: ${hint}.`);
}

function fieldsFor(kind, schemas) {
  return [
    ...(kind.takes_entrants ? [botsField(kind)] : []),
    ...schemas.map(([name, schema]) =>
      field(capital(spaced(name)), control(PREFIX + name, schema), schema.description),
    ),
    field("Seed", numberInput("seed", {}), "Empty for a random one."),
  ];
}

function accessFields() {
  const option = (value, text) => el("option", { value }, text);
  const who = el(
    "select",
    { name: "private" },
    option("", "Anyone"),
    option("yes", "Private: by invitation"),
  );
  const delay = numberInput("watch_delay_s", { minimum: 1, maximum: 600, default: 30 });
  const onchange = () => {
    delay.disabled = watching.value !== "delayed";
  };
  const choices = ["open", "delayed", "closed"].map((one) => option(one, capital(one)));
  const watching = el("select", { name: "watching", onchange }, choices);
  delay.disabled = true;
  return el(
    "div.fields",
    field("Who may come", who, "A private game is unlisted."),
    field("Watching", watching, "Watchers may see what players must not."),
    field("Delay for watchers", delay, "In seconds."),
  );
}

function showInvitation(game) {
  keepInvitation(game.id, game.invitation);
  const canPlay = game.endpoints.websocket && kindOf(game.game).canBePlayed;
  openDialog("Invite people", (close) =>
    el(
      "div.stack",
      el("p", "The server does not keep the invitation, so copy it now."),
      canPlay && copyable("Link to play", linkTo(`#/play/${game.game}/${game.id}`)),
      game.watching !== "closed" && copyable("Link to watch", linkTo(`#/watch/${game.id}`)),
      copyable("Invitation", game.invitation),
      el("button.button", { onclick: close }, "Close"),
    ),
  );
}

export async function askForNewGame(admin, onCreated) {
  const settings = await loadSettings(admin).catch((error) => error);
  if (settings instanceof ApiError) return toast(capital(settings.message));
  const fields = el("div.fields");
  const layOut = () =>
    fields.replaceChildren(...fieldsFor(kindOf(kind.value), settings.get(kind.value)));
  const options = [...settings.keys()].map((value) => el("option", { value }, kindOf(value).title));
  const kind = el("select", { name: "game", onchange: layOut }, options);
  layOut();
  openDialog("New game", (close) => {
    async function create(values) {
      const body = {
        game: values.game,
        seed: values.seed ? Number(values.seed) : null,
        settings: readSettings(settings.get(values.game), values),
        bots: readBots(values.bots),
        private: Boolean(values.private),
        watching: values.watching,
        watch_delay_s: values.watch_delay_s ? Number(values.watch_delay_s) : null,
      };
      const game = await sendOnce("game", body, (idempotencyKey) =>
        admin("POST", "api/v1/games", body, { idempotencyKey }),
      );
      close();
      toast(`${gameName(game)} ${hasEnded(game) ? "has been played" : "is ready"}`);
      if (game.invitation) showInvitation(game);
      onCreated();
    }
    const choice = field("Game", kind, "A setting left empty keeps the server's default.");
    return form(
      create,
      [choice, accessFields(), fields],
      [cancelButton(close), el("button.button.primary", "Create")],
    );
  });
}
