// This browser's player, which is made unasked. Where the server makes none, one plays anonymously.

import { ApiError, call, refusal } from "./api.js";
import { newKey } from "./idempotency.js";
import { playerName, thisBrowser } from "./storage.js";

const PLAYERS = "api/v1/players";
const REPLACING = "player_key.replacing"; // Kept until the reply comes, for as long as the key is.
const RENEW_MS = 30_000;
const RETRY_MS = 1000;

let loading = null;
let pass = null;

export const playerKey = () => thisBrowser.get("player_key");

/** A call to the player's own routes. */
export function callAsPlayer(method, path = "", body = undefined) {
  return call(method, `${PLAYERS}/me${path}`, { body, token: playerKey() });
}

/** Makes this browser the given player's, or with nulls nobody's. */
export function keepPlayer(key, player) {
  if (key !== playerKey()) {
    pass = null;
    thisBrowser.set(REPLACING, null);
  }
  thisBrowser.set("player_key", key);
  for (const name of ["name", "saved_name"]) thisBrowser.set(name, player?.name ?? null);
  return player;
}

/** If the reply is lost, the next call gets the same new key. */
export async function replacePlayerKey() {
  const idempotencyKey = thisBrowser.get(REPLACING) ?? newKey();
  thisBrowser.set(REPLACING, idempotencyKey);
  try {
    const answer = await call("POST", `${PLAYERS}/me/key`, { token: playerKey(), idempotencyKey });
    keepPlayer(answer.key, answer.player);
  } catch (error) {
    if ([401, 409].includes(error.status)) thisBrowser.set(REPLACING, null);
    throw error;
  }
}

/** Null if the server no longer knows the key. A name typed in the lobby is saved on the way. */
async function findPlayer() {
  if (thisBrowser.get(REPLACING)) {
    // The old key may have stopped working, and must not be forgotten before the new one is known.
    await replacePlayerKey().catch((error) => {
      if (thisBrowser.get(REPLACING)) throw error;
    });
  }
  const [key, name, saved] = [playerKey(), playerName(), thisBrowser.get("saved_name")];
  try {
    const isRenamed = saved !== null && name !== saved;
    const renamed = isRenamed && (await callAsPlayer("PATCH", "", { name }).catch(refusal));
    if (renamed instanceof ApiError && renamed.field !== "name") throw renamed;
    const player = renamed?.id ? renamed : await callAsPlayer("GET");
    // Either may have changed while we waited.
    return key === playerKey() && name === playerName() ? keepPlayer(key, player) : player;
  } catch (error) {
    // An operator's token that has expired is for the operator's page to replace.
    if (refusal(error).status !== 401 || !key.startsWith("thp_")) throw error;
    if (key === playerKey()) thisBrowser.set("player_key", null);
    return null;
  }
}

async function makePlayer() {
  const make = (name) => call("POST", PLAYERS, { body: { name } });
  const { player, key } = await make(playerName()).catch((error) => {
    if (error.field !== "name") throw error;
    thisBrowser.set("name", null);
    return make(playerName());
  });
  return playerKey() ? findPlayer() : keepPlayer(key, player); // Another tab may have been first.
}

/** The player's profile. It throws an `ApiError` that says why if there can be none. */
export function ensurePlayer() {
  loading ??= (async () => (playerKey() && (await findPlayer())) || makePlayer())().finally(() => {
    loading = null;
  });
  return loading;
}

/** Tells the server of a name that was typed, and learns of one from another device. */
export async function syncName() {
  if (playerKey()) await findPlayer().catch(refusal);
}

/** Resolves once `passQuery` has a pass or none can be had, and renews it until `signal` aborts. */
export async function keepPassFresh(signal, isKnown = false) {
  if (signal.aborted) return;
  let waitMs = RENEW_MS;
  try {
    if (!isKnown) await ensurePlayer();
    const [askedAt, answer] = [Date.now(), await callAsPlayer("POST", "/pass")];
    pass = { text: answer.pass, until: askedAt + answer.lasts_s * 1000 - RENEW_MS };
  } catch (error) {
    const { status } = refusal(error);
    if (status === 401) pass = null;
    if (status === 403) return;
    if (status === 0 || status >= 500) waitMs = RETRY_MS;
  }
  setTimeout(() => keepPassFresh(signal, pass !== null), waitMs);
}

/** For a socket's address. A seat that is taken back needs none: it remembers its player. */
export const passQuery = () => (pass && Date.now() < pass.until ? { pass: pass.text } : {});
