// Which game's competition a page shows. With no ?game=NAME, it is the server's default one.

import { competitionKind } from "../lib/kinds.js";

export const gameOf = ({ query }) => query.get("game") || competitionKind().name;

export const isDefaultGame = (game) => game === competitionKind().name;

/** The address of the ladder, the tournaments or one's own bot. */
export function pageOf(word, game) {
  return isDefaultGame(game) ? `#/${word}` : `#/${word}?${new URLSearchParams({ game })}`;
}
