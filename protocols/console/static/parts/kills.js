// Who has just killed whom, along the foot of the board.

import { el } from "../lib/dom.js";
import { seatChip } from "./scores.js";

const who = ({ id, name }) => [seatChip(id), el("bdi.name", name)];

function words({ victim, killer }) {
  if (!killer) return [who(victim), el("span", " was killed")];
  if (killer.id === victim.id) return [who(victim), el("span", " self-destructed")];
  return [who(killer), el("span", " killed "), who(victim)];
}

export function killRows(kills = []) {
  return kills.map((kill) =>
    el("p", { "data-key": `${kill.tick} ${kill.victim.id}` }, words(kill)),
  );
}

/** What to tell a dead player of their death, while the frame still has it. */
export function causeOfDeath({ kills = [] }, me) {
  const killer = kills.findLast(({ victim }) => victim.id === me)?.killer;
  if (!killer) return null;
  return killer.id === me ? "You self-destructed." : `${killer.name} killed you.`;
}
