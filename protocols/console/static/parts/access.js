// How the console says who may join and watch a game.

import { el } from "../lib/dom.js";
import { invitationOf } from "../lib/invitations.js";
import { icon } from "./icons.js";

export const canJoin = (game) => !game.needs_invitation || Boolean(invitationOf(game.id));

export function canWatch(game) {
  return game.watching !== "closed" && (!game.private || Boolean(invitationOf(game.id)));
}

export function accessTags(game) {
  const tag = (name, text) => el("span.tag", icon(name), text);
  return [
    game.private && tag("lock", "Private"),
    game.watching === "delayed" && tag("clock", `Delayed by ${game.watch_delay_s} s`),
    game.watching === "closed" && tag("cross", "No watchers"),
  ];
}

export function accessWords(game) {
  const watching = { delayed: "watching delayed", closed: "no watchers" }[game.watching];
  return [game.private && "private", watching].filter(Boolean);
}
