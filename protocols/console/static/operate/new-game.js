// The form for a new game, made from the settings in the API's description.

import { ApiError, get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { capital, KINDS, shortId, spaced } from "../lib/words.js";
import { cancelButton, field, form, openDialog } from "../parts/forms.js";
import { toast } from "../parts/states.js";

const PREFIX = "settings.";

/** By kind of game, each setting's schema with any "or null" taken off. */
async function loadSettings() {
  const { schemas } = (await get("api/v1/openapi.json")).components;
  const plain = ([name, schema]) => [
    name,
    { ...schema.anyOf?.find((one) => one.type !== "null"), ...schema },
  ];
  const kinds = schemas.NewGame.oneOf.map(({ properties: { game, settings } }) => {
    const reference = settings.$ref ?? settings.anyOf.find((one) => one.$ref).$ref;
    return [game.const, Object.entries(schemas[reference.split("/").at(-1)].properties).map(plain)];
  });
  return new Map(kinds);
}

function wholeNumber(name, { minimum = -Infinity, maximum = Infinity, default: usual }) {
  const [min, max] = [
    Math.max(minimum, Number.MIN_SAFE_INTEGER),
    Math.min(maximum, Number.MAX_SAFE_INTEGER),
  ];
  return el("input", { name, type: "number", min, max, placeholder: usual });
}

function control(name, schema) {
  if (schema.type === "integer") return wholeNumber(name, schema);
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  if (!choices)
    return el("textarea", { name, rows: 2, placeholder: schema.default, spellcheck: "false" });
  const options = choices.map((choice) => el("option", choice));
  return el("select", { name }, el("option", { value: "" }, "The server's default"), options);
}

function readSettings(schemas, values) {
  const given = schemas.filter(([name]) => values[PREFIX + name]);
  const read = (text, { type }) =>
    ({ integer: Number(text), boolean: text === "true" })[type] ?? text;
  return Object.fromEntries(
    given.map(([name, schema]) => [name, read(values[PREFIX + name], schema)]),
  );
}

function readBots(text = "") {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter(Boolean).map((line, index) => {
    const [, name, url] = line.match(/^(?:([^=:/]+)=)?(.*)$/);
    return { name: name?.trim() || `bot ${index + 1}`, url: url.trim() };
  });
}

function fieldsFor(kind, schemas) {
  const bots = el("textarea", { name: "bots", rows: 3, spellcheck: "false" }, "builtin\nbuiltin");
  return [
    ...(kind === "arena" ? [field("Bots", bots, "One a line: a URL, NAME=URL, or builtin.")] : []),
    ...schemas.map(([name, schema]) =>
      field(capital(spaced(name)), control(PREFIX + name, schema), schema.description),
    ),
    field("Seed", wholeNumber("seed", {}), "Empty for a random one."),
  ];
}

export async function askForNewGame(admin, onCreated) {
  const settings = await loadSettings().catch((error) => error);
  if (settings instanceof ApiError) return toast(capital(settings.message));
  const fields = el("div.fields");
  const layOut = () => fields.replaceChildren(...fieldsFor(kind.value, settings.get(kind.value)));
  const options = [...settings.keys()].map((value) => el("option", { value }, KINDS[value]));
  const kind = el("select", { name: "game", onchange: layOut }, options);
  layOut();
  openDialog("New game", (close) => {
    async function create(values) {
      const game = await admin("POST", "api/v1/games", {
        game: values.game,
        seed: values.seed ? Number(values.seed) : null,
        settings: readSettings(settings.get(values.game), values),
        bots: readBots(values.bots),
      });
      close();
      toast(`${KINDS[game.game]} ${shortId(game.id)} is ready`);
      onCreated();
    }
    const choice = field("Game", kind, "A setting left empty keeps the server's default.");
    return form(
      create,
      [choice, fields],
      [cancelButton(close), el("button.button.primary", "Create")],
    );
  });
}
