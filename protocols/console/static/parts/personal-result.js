// What a game that has just ended means for this browser's player.

import { refusal } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { callAsPlayer, playerKey } from "../lib/player.js";
import { number } from "../lib/words.js";
import { ratingChange, shownRating } from "../players/common.js";
import { icon } from "./icons.js";

// A result is counted a moment after it is stored, or some seconds after a crash.
const WAITS_MS = [200, 300, 500, 1000, 2000, 4000, 8000, 8000];

function words(played, best) {
  const isRecord = played.personal_best && played.score > 0;
  return [
    isRecord
      ? el("strong.record", icon("trophy"), ` New personal best: ${number(played.score)}`)
      : el(
          "span",
          `You scored ${number(played.score)}.`,
          best ? ` Your best is ${number(best)}.` : "",
        ),
    played.rating !== null &&
      el(
        "span",
        el("a", { href: `#/leaderboards/${played.game}` }, "Rating"),
        ` ${shownRating(played.rating)} (`,
        ratingChange(played.rating_change),
        ")",
      ),
  ];
}

async function fill(node, gameId) {
  for (const ms of WAITS_MS) {
    await new Promise((resolve) => setTimeout(resolve, ms));
    if (!node.isConnected) return;
    const { games = [] } = await callAsPlayer("GET", "/history?limit=5").catch(refusal);
    const played = games.find(({ id }) => id === gameId);
    if (!played) continue;
    const { games: stats = [] } = await callAsPlayer("GET").catch(refusal);
    return patch(node, words(played, stats.find(({ game }) => game === played.game)?.best));
  }
}

/** A line that fills itself in. It keeps its room meanwhile, so that no button moves. */
export function personalResult(gameId) {
  const node = el("p.row.personal-result", { hidden: !playerKey() });
  if (playerKey()) fill(node, gameId);
  return node;
}
