// Calls to the server. Paths are relative, so the console also works under a proxy's prefix.

import { invitationOf, keepInvitation } from "./invitations.js";
import { explainRedirect } from "./proxies.js";
import { thisBrowser } from "./storage.js";

const TIMEOUT_MS = 45_000;
const GAME_IN_PATH = /^(?:api\/v1\/games|console\/replays)\/([\w-]+)/;

export class ApiError extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(status, detail, field = null) {
    super(detail);
    this.status = status;
    this.field = field;
  }
}

export async function call(method, path, { body, upload, token, isFile, idempotencyKey } = {}) {
  if (/[^ -~]/.test(token ?? "")) {
    throw new ApiError(401, "a token or key has only plain characters", "Authorization");
  }
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (body) headers["Content-Type"] = "application/json";
  if (idempotencyKey) headers["Idempotency-Key"] = idempotencyKey;
  const invitation = invitationOf(path.match(GAME_IN_PATH)?.[1]);
  if (invitation) headers["Tickhall-Invitation"] = invitation;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const request = { method, headers, signal, body: upload ?? (body && JSON.stringify(body)) };
  // Followed, a redirect would turn a change into a read, which may well succeed.
  const response = await fetch(path, { ...request, redirect: "manual" }).catch(() => null);
  if (response?.type === "opaqueredirect") throw new ApiError(0, await explainRedirect(path));
  const answer = await (isFile && response?.ok ? response.blob() : response?.json())?.catch(
    () => null,
  );
  if (response?.ok && answer) return answer;
  // Whoever has played in a private game may look back on it without its invitation.
  const key = !token && answer?.field === "Tickhall-Invitation" && thisBrowser.get("player_key");
  if (key && method === "GET") return call(method, path, { token: key, isFile });
  if (answer?.detail) throw new ApiError(response.status, answer.detail, answer.field);
  const cause = response && !response.ok ? `: a proxy answers ${response.status}` : "";
  throw new ApiError(0, `the server cannot be reached${cause}`);
}

export function get(path, query = {}, token = null) {
  const given = Object.entries(query).filter(([, value]) => value);
  return call("GET", given.length ? `${path}?${new URLSearchParams(given)}` : path, { token });
}

export async function getGame(id) {
  const game = await get(`api/v1/games/${id}`);
  if (game.private) keepInvitation(id, invitationOf(id));
  return game;
}

export function hasEnded(game) {
  return game.state === "finished" || game.state === "failed";
}

/** Lets a fault in our own code through, so that it is not shown as the server's refusal. */
export function refusal(error) {
  if (error instanceof ApiError) return error;
  throw error;
}

/**
 * Calls `load` now and then every `ms` while the tab is shown, and hands `show` the latest answer.
 * The function that it returns loads again at once.
 */
export function poll({ ms, signal, load, show, fail }) {
  let timer = 0;
  let turn = 0;
  async function run() {
    clearTimeout(timer);
    const mine = ++turn;
    if (signal.aborted) return;
    if (!document.hidden || mine === 1) {
      const answer = await load().catch(refusal);
      if (signal.aborted || mine !== turn) return;
      (answer instanceof ApiError ? fail : show)(answer);
    }
    timer = setTimeout(run, ms);
  }
  run();
  return run;
}
