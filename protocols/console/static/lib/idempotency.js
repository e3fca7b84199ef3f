// Lets a request whose reply was lost be sent again, from the same form or a new one, to no harm.

import { thisTab } from "./storage.js";

const KEPT_MS = 600_000; // After this, the same request is taken to be meant as a second one.

/** `randomUUID` is missing on a page that is not served over TLS. */
export function newKey() {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

const storedAs = (name) => `unanswered.${name}`;

export const isUnanswered = (name) => thisTab.get(storedAs(name)) !== null;

/** Calls `send(key)`. Until that succeeds, the same `body` under this `name` gets the same key. */
export async function sendOnce(name, body, send, keptMs = KEPT_MS) {
  const [stored, request] = [storedAs(name), JSON.stringify(body)];
  const last = JSON.parse(thisTab.get(stored));
  const key = last?.request === request && Date.now() < last.until ? last.key : newKey();
  thisTab.set(stored, JSON.stringify({ request, key, until: Date.now() + keptMs }));
  const answer = await send(key);
  thisTab.set(stored, null);
  return answer;
}
