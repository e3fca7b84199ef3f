// The invitations to private games. A link carries one after its #, which no server is sent.

import { thisBrowser, thisTab } from "./storage.js";

const MOST_KEPT = 200;
const GAME_IN_ADDRESS = /^#\/(?:play\/[\w-]+|watch|replay|account)\/([\w-]+)/;

const kept = () => new Map(JSON.parse(thisBrowser.get("invitations") ?? "[]"));

export function invitationOf(id) {
  return thisTab.get(`invitation.${id}`) ?? kept().get(id) ?? null;
}

/** For one that is known to be right. It outlasts the tab, so that the replay opens later. */
export function keepInvitation(id, invitation) {
  if (!invitation || kept().get(id) === invitation) return;
  const latest = [...kept().set(id, invitation)].slice(-MOST_KEPT);
  thisBrowser.set("invitations", JSON.stringify(latest));
}

/** A link may be cut short, so its invitation must not take the place of a right one. */
export function noteInvitation(address) {
  const id = address.match(GAME_IN_ADDRESS)?.[1];
  const invitation = address.match(/[?&]invitation=([\w-]+)/)?.[1];
  if (id && invitation && !kept().has(id)) thisTab.set(`invitation.${id}`, invitation);
}

/** The address of a game's page, with the game's invitation if it has one. */
export function withInvitation(address) {
  const invitation = invitationOf(address.match(GAME_IN_ADDRESS)?.[1]);
  if (!invitation) return address;
  return `${address}${address.includes("?") ? "&" : "?"}invitation=${invitation}`;
}

/** To spread into a socket's query. */
export function invitationQuery(id) {
  const invitation = invitationOf(id);
  return invitation ? { invitation } : {};
}
