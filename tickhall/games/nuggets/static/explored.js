// What one Nuggets player knows of the map: their displays, added up and turned into frames.

import { thisTab } from "../../lib/storage.js";
import { REMEMBERED } from "./mine-art.js";

const TERRAIN = " .#-|+";
const WALKABLE = `.#${REMEMBERED}`;

/** The key for each step, by "x,y". */
export const STEP_KEYS = new Map(
  [..."yku", ..."h l", ..."bjn"]
    .map((key, index) => [`${(index % 3) - 1},${Math.floor(index / 3) - 1}`, key])
    .filter(([, key]) => key !== " "),
);
export const STEPS = [...STEP_KEYS.keys()].map((step) => step.split(",").map(Number));
const STRAIGHT_FIRST = [...STEPS].sort((one, other) => Math.hypot(...one) - Math.hypot(...other));

export class Explored {
  terrain = [];
  here = null;
  status = "";
  #seat = null;

  /** The tab keeps one map, and stores it only when the page may be about to go. */
  constructor(signal) {
    const store = () =>
      this.#seat && thisTab.set("explored", [this.#seat, ...this.terrain].join("\n"));
    addEventListener("pagehide", store, { signal });
    document.addEventListener("visibilitychange", store, { signal });
  }

  /** Takes up what this seat had explored before a reload. */
  recall(game, letter) {
    const [seat, ...terrain] = thisTab.get("explored")?.split("\n") ?? [];
    if (this.#seat === `${game} ${letter}`) return;
    this.#seat = `${game} ${letter}`;
    this.terrain = seat === this.#seat ? terrain : [];
  }

  isOpen([across, down]) {
    const [x, y] = this.here ?? [];
    return WALKABLE.includes(this.terrain[y + down]?.[x + across]);
  }

  read(display, me) {
    const rows = display.split("\n").slice(0, -1);
    const firstWordy = rows.findIndex((row) => /[a-z]/.test(row));
    const statusRows = firstWordy < 0 ? rows.length : firstWordy;
    this.status = rows.slice(statusRows).join("").trim();
    const frame = { players: [], items: {} };
    const readSpot = (sign, x, y) => {
      const known = this.terrain[y]?.[x] ?? " ";
      if (sign === " ") return known === "." ? REMEMBERED : known;
      if (TERRAIN.includes(sign)) return sign;
      const cell = y * (rows[0].length + 1) + x;
      if (sign === "@") this.here = [x, y];
      if (/[@A-Z]/.test(sign)) frame.players.push({ id: sign === "@" ? me : sign, cell, score: 0 });
      else frame.items[sign] = [...(frame.items[sign] ?? []), cell];
      return known === "#" ? "#" : "."; // A guess, until the spot is seen bare.
    };
    this.terrain = rows.map((row, y) =>
      y < statusRows
        ? [...row].map((sign, x) => readSpot(sign, x, y)).join("")
        : " ".repeat(row.length),
    );
    return { ...frame, terrain: this.terrain };
  }

  /** The first step of a shortest known way to a spot, or null if there is none to take. */
  stepTowards(goal) {
    const edge = [goal];
    const seen = new Set([`${goal}`]);
    for (const [x, y] of edge) {
      if (!WALKABLE.includes(this.terrain[y]?.[x]) || `${goal}` === `${this.here}`) continue;
      for (const [across, down] of STRAIGHT_FIRST) {
        const from = [x - across, y - down];
        if (`${from}` === `${this.here}`) return [across, down];
        if (!seen.has(`${from}`)) edge.push(from);
        seen.add(`${from}`);
      }
    }
    return null;
  }
}
