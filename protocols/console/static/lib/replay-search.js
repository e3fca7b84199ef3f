// The server reads only so many replays for one answer, so a search may take several.

import { get } from "./api.js";

const ANSWERS_A_PAGE = 20;

/** A page of `query.limit` games. It is shorter, and has a `next`, if they were slow to find. */
export async function searchReplays(query, token, signal) {
  const games = [];
  let next = query.cursor;
  for (let asked = 0; asked < ANSWERS_A_PAGE && !signal.aborted; asked++) {
    const limit = query.limit - games.length;
    const page = await get("api/v1/replays", { ...query, limit, cursor: next }, token);
    games.push(...page.games);
    next = page.next;
    if (!next || games.length === query.limit) break;
  }
  return { games, next };
}
