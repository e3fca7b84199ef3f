// A live game's watch frames, across dropped connections and restarts.

import { ApiError, getGame, hasEnded, refusal } from "./api.js";
import { invitationQuery } from "./invitations.js";
import { kindOf } from "./kinds.js";
import { Socket } from "./socket.js";
import { thisTab } from "./storage.js";
import { sentence } from "./words.js";

/**
 * `onEnd` gets the ended game, or null if there never was one. `onRefusal` is told why we may not
 * watch. `asPlayer` shows this tab's seat key, which some games let past a delay.
 */
export function watchGame(id, signal, options) {
  const { onScenery, onFrame, onTrouble, onEnd, onRefusal, asPlayer } = options;
  const query = { ...invitationQuery(id), ...(asPlayer && { seat: thisTab.get(`seat.${id}`) }) };
  new Socket({
    signal,
    path: () => `ws/watch/${id}?${new URLSearchParams(query)}`.replace(/\?$/, ""),
    onMessage(text) {
      const message = JSON.parse(text);
      (message.terrain ? onScenery : onFrame)(message);
    },
    // Only the API knows whether the game is over, or on its way to another process.
    async onClose({ code, reason }) {
      if (code !== 1000) onTrouble?.(sentence(reason) || "The connection dropped.");
      const game = await getGame(id).catch(refusal);
      if (signal.aborted) return false;
      const isClosed = game.watching === "closed" && !hasEnded(game) && !asPlayer;
      if (isClosed || game.status === 403) {
        onRefusal?.(isClosed ? "this game is closed to watchers" : game.message);
        return false;
      }
      if (game.game && !hasEnded(game) && !kindOf(game.game).isInstalled) {
        onTrouble?.(`The plug-in for ${game.game} is not installed.`);
      }
      if (game instanceof ApiError ? game.status !== 404 : !hasEnded(game)) return true;
      onEnd?.(game instanceof ApiError ? null : game);
      return false;
    },
  });
}

export function reconnecting(text) {
  return { title: "Reconnecting…", text, busy: true, isOffline: true };
}
