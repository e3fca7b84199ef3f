// "Play again". All who press it after one game meet in the same new one.

import { ApiError, call, getGame, refusal } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { invitationOf, keepInvitation } from "../lib/invitations.js";
import { thisTab } from "../lib/storage.js";
import { sentence } from "../lib/words.js";
import { toast } from "../parts/states.js";

const STILL_LIVE = 409;
const NEVER = [404, 410];

function go(hash) {
  if (location.hash === hash) location.reload();
  else location.hash = hash;
}

/** Only a live game shows whether others can join it. */
export async function noteIfSolo(id) {
  const { endpoints, state } = await getGame(id).catch(refusal);
  const isLive = ["waiting", "running", "paused"].includes(state);
  if (isLive && !endpoints.websocket) thisTab.set(`solo.${id}`, "yes");
}

async function rematch(kind, id, signal) {
  if (thisTab.get(`solo.${id}`)) return go(`#/play/${kind}`);
  const answer = await call("POST", `api/v1/games/${id}/rematch`).catch(refusal);
  if (signal.aborted) return;
  if (!(answer instanceof ApiError)) {
    keepInvitation(answer.id, invitationOf(id));
    thisTab.set(`matched.${answer.id}`, thisTab.get(`matched.${id}`));
    return go(`#/play/${kind}/${answer.id}`);
  }
  if (answer.status === STILL_LIVE) return location.reload(); // The others are still in it.
  if (!NEVER.includes(answer.status)) return toast(sentence(answer.message));
  toast(`${sentence(answer.message)} Here is a new game.`);
  go(`#/play/${kind}/new`);
}

/** With no `id`, there is no game to play again. */
export function playAgain(kind, id, signal) {
  const fresh = { onclick: () => go(`#/play/${kind}/new`) };
  if (!id) return el("button.button.primary", fresh, "Start a new game");
  async function onclick({ currentTarget: button }) {
    button.disabled = true;
    await rematch(kind, id, signal);
    button.disabled = false;
  }
  return el("button.button.primary", { onclick }, "Play again");
}
