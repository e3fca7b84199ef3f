// What happens between two frames: players glide from cell to cell, and effects come and go.

import { OUTLINE } from "./colours.js";
import { write } from "./drawing.js";

export const EFFECT_MS = 750;

export class Motion {
  #walks = new Map();
  #effects = [];

  /** With `ms` of 0, or from further than `reach`, the seat is simply there. */
  moveTo(seat, x, y, now, ms, reach = 2) {
    const walk = this.#walks.get(seat);
    if (walk?.x === x && walk.y === y) return;
    const glides = walk && ms > 0 && Math.hypot(x - walk.x, y - walk.y) <= reach;
    const from = glides ? this.pose(seat, now) : { x, y };
    const facing = glides ? [Math.sign(x - walk.x), Math.sign(y - walk.y)] : [0, 0];
    this.#walks.set(seat, { x, y, from, facing, began: now, ms: glides ? ms : 0 });
  }

  keepOnly(seats) {
    for (const seat of this.#walks.keys()) if (!seats.includes(seat)) this.#walks.delete(seat);
  }

  pose(seat, now) {
    const walk = this.#walks.get(seat);
    if (!walk) return null;
    const done = walk.ms ? Math.min(1, Math.max(0, (now - walk.began) / walk.ms)) : 1;
    return {
      x: walk.from.x + (walk.x - walk.from.x) * done,
      y: walk.from.y + (walk.y - walk.from.y) * done,
      facing: walk.facing,
      stride: Math.sin(done * 2 * Math.PI),
    };
  }

  /** `draw(ctx, age)` is called with an age from 0 to 1. */
  addEffect(x, y, now, draw) {
    this.#effects = this.effects(now); // A hidden tab paints nothing, and must not hoard them.
    this.#effects.push({ x, y, began: now, draw });
  }

  addPoints(x, y, now, points) {
    this.addEffect(x, y, now, (ctx, age) => {
      ctx.globalAlpha = Math.min(1, 3 - 3 * age);
      write(
        ctx,
        "#ffe680",
        points > 0 ? `+${points}` : `${points}`,
        0,
        -45 - 45 * age,
        52,
        OUTLINE,
      );
    });
  }

  effects(now) {
    return this.#effects
      .map((effect) => ({ ...effect, age: Math.max(0, (now - effect.began) / EFFECT_MS) }))
      .filter((effect) => effect.age < 1);
  }
}
