// Stands in for a game's page while the address has only the start of its id, as lists show it.

import { get, refusal } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { searchReplays } from "../lib/replay-search.js";
import { thisTab } from "../lib/storage.js";
import { sentence } from "../lib/words.js";
import { emptyState, loadingState } from "../parts/states.js";

/** A live game comes first, and then the latest to end. A search also finds players' names. */
async function findGame(search, signal) {
  const [query, token] = [{ search, limit: 1 }, thisTab.get("admin")];
  const among = ({ games }) => games.find(({ id }) => id.startsWith(search));
  const live = { search, state: "live", order: "newest", limit: 1000 };
  let game = among(await get("api/v1/games", live, token));
  while (!game && query.cursor !== null && !signal.aborted) {
    const page = await searchReplays(query, token, signal);
    [game, query.cursor] = [among(page), page.next];
  }
  return game;
}

export default async function findPage(root, { parts }, signal) {
  const start = parts.at(-1);
  const lobby = el("a.button", { href: "#/" }, "Go to the lobby");
  root.append(loadingState("the game"));
  try {
    const game = await findGame(start, signal);
    if (signal.aborted) return;
    if (game) return location.replace(location.hash.replace(`/${start}`, `/${game.id}`));
    const why = `No live game or replay has an id that starts with ${start}.`;
    patch(root, emptyState("There is no such game", why, lobby));
  } catch (error) {
    patch(root, emptyState("The game cannot be found", sentence(refusal(error).message), lobby));
  }
}
