// A place in a game's queue, held until the signal aborts or the tab closes.

import { ApiError, call, refusal } from "./api.js";

const LOOK_EVERY_MS = 1000;

const isPassing = ({ status }) => status === 0 || status === 429 || status >= 500;

/**
 * Resolves to the place once it is matched or cancelled, or to an `ApiError` that will not pass.
 * Until then `show` gets the place, and `fail` any trouble. It goes on while the tab is hidden.
 */
export async function waitInQueue({ kind, body, token, signal, show, fail }) {
  const queue = `api/v1/queues/${kind}`;
  let id = null;
  function leave() {
    if (id) fetch(`${queue}/${id}`, { method: "DELETE", keepalive: true }).catch(() => null);
    id = null;
  }
  addEventListener("pagehide", leave, { signal });
  signal.addEventListener("abort", leave);
  while (!signal.aborted) {
    const asked = id ? call("GET", `${queue}/${id}`) : call("POST", queue, { body, token });
    const answer = await asked.catch(refusal);
    if (answer instanceof ApiError) {
      if (id && answer.status === 404)
        id = null; // The server has lost it, so we join again.
      else if (isPassing(answer)) fail(answer);
      else return answer;
    } else if (answer.match || (answer.cause && answer.cause !== "silent")) {
      id = null;
      return answer;
    } else {
      id = answer.cause ? null : answer.id; // A tab that has slept joins again.
      if (signal.aborted) leave();
      else if (id) show(answer);
    }
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
  }
  return null;
}
