// The kinds of game that the server has, each with any files that its plug-in supplies.
// docs/artwork.md says what those files may hold.

import { get } from "./api.js";
import { el } from "./dom.js";
import { capital, shortId } from "./words.js";

let kinds = null;

const fileOf = (kind, name) => new URL(`../games/${kind.name}/${name}`, import.meta.url).href;

/** A plug-in's broken script leaves its game with the stock artwork, and harms no other. */
async function loadArtwork(kind) {
  if (kind.files.includes("artwork.css")) {
    document.head.append(el("link", { rel: "stylesheet", href: fileOf(kind, "artwork.css") }));
  }
  if (!kind.files.includes("artwork.js")) return {};
  const module = await import(fileOf(kind, "artwork.js")).catch(reportError);
  return module?.default ?? {};
}

async function complete(kind) {
  const canBePlayed = kind.has_json_socket || kind.files.includes("play.js");
  return { ...kind, isInstalled: true, canBePlayed, artwork: await loadArtwork(kind) };
}

/** Must have resolved before the others are called. It may throw an `ApiError`. */
export async function loadKinds() {
  if (kinds) return;
  const loaded = await Promise.all((await get("console/games")).games.map(complete));
  kinds = loaded.sort((one, other) => other.canBePlayed - one.canBePlayed);
}

/** Those that people can play come first. */
export const allKinds = () => kinds;

export const competitionKind = () => kinds.find((kind) => kind.is_default_competition);

/** The default one comes first. */
export const competitionKinds = () => [
  competitionKind(),
  ...kinds.filter((kind) => kind.has_competitions && !kind.is_default_competition),
];

/** A stored game may be of a kind whose plug-in has since been removed. */
export function kindOf(name) {
  const absent = { name, title: capital(name.replace(/[-_]/g, " ")), artwork: {} };
  return kinds.find((kind) => kind.name === name) ?? absent;
}

export const gameName = (game) => `${kindOf(game.game).title} ${shortId(game.id)}`;

/** The function with which a kind is played, or null if it is played from its scenes. */
export async function loadOwnPlay(kind) {
  return kind.files.includes("play.js") ? (await import(fileOf(kind, "play.js"))).default : null;
}
