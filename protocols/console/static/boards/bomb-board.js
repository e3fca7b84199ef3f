// Paints a game of bombs from its watch frames.

import { count } from "../lib/words.js";
import { drawBomb, drawCrate, drawFire, drawSplinters, drawWall } from "./bomb-art.js";
import { at, box, CachedLayer } from "./drawing.js";
import { drawFigure, drawGhost, drawPointer } from "./figures.js";
import { Motion } from "./motion.js";

const FLARE_MS = 110;
const LONGEST_STEP_MS = 320;

export class BombBoard {
  me = null;
  #motion = new Motion();
  #layer = new CachedLayer();
  #frame = null;
  #litAt = new Map();

  /**
   * `look` has the colours of `floors` and `wall`, a `margin` in cells, the number on a bomb from
   * `countdown(ticks, tickMs)`, and the flags `hasRim`, `hasBarriers` and `allAreBots`.
   */
  constructor(scenery, look) {
    this.scenery = scenery;
    this.look = look;
    this.columns = scenery.terrain[0].length;
    this.rows = scenery.terrain.length;
    this.margin = look.margin;
    this.aspect = (this.columns + 2 * this.margin) / (this.rows + 2 * this.margin);
  }

  #xy(cell) {
    return [cell % (this.columns + 1), Math.floor(cell / (this.columns + 1))];
  }

  /** `ms` is how long the change should take to watch: 0 for a jump. */
  show(next, now, ms) {
    const frame = { bombs: [], fire: [], barriers: [], ...next };
    const before = new Map(this.#frame?.players.map((player) => [player.id, player]));
    for (const player of frame.players) {
      const old = before.get(player.id);
      const glideMs = old?.dead ? 0 : Math.min(ms, LONGEST_STEP_MS);
      if (player.cell !== null)
        this.#motion.moveTo(player.id, ...this.#xy(player.cell), now, glideMs);
      if (ms && old) this.#addEffects(old, player, now);
    }
    this.#motion.keepOnly(frame.players.filter((one) => one.cell !== null).map((one) => one.id));
    const standing = new Set(frame.barriers);
    for (const cell of ms && this.#frame ? this.#frame.barriers : []) {
      if (!standing.has(cell)) this.#motion.addEffect(...this.#xy(cell), now, drawSplinters);
    }
    const litAt = (cell) => this.#litAt.get(cell) ?? (ms ? now : -FLARE_MS);
    this.#litAt = new Map(frame.fire.map((cell) => [cell, litAt(cell)]));
    this.#frame = frame;
  }

  #addEffects(old, player, now) {
    const cell = player.cell ?? old.cell;
    if (cell === null) return;
    if (player.score !== old.score) {
      this.#motion.addPoints(...this.#xy(cell), now, player.score - old.score);
    }
    if (player.cell === null) {
      this.#motion.addEffect(...this.#xy(cell), now, (ctx, age) => {
        ctx.globalAlpha = 1 - age * age;
        ctx.translate(0, -70 * age);
        drawGhost(ctx, player.id);
      });
    }
  }

  describe() {
    const { players, bombs, fire, barriers } = this.#frame;
    const where = (player) => {
      const who = player.id === this.me ? "You" : `Player ${player.id}`;
      if (player.dead) return `${who}: out.`;
      const [x, y] = this.#xy(player.cell);
      return `${who}: column ${x + 1}, row ${y + 1}.`;
    };
    const things = [count(bombs.length, "bomb"), `${count(fire.length, "cell")} on fire`];
    if (this.look.hasBarriers) things.push(count(barriers.length, "barrier"));
    return `${players.map(where).join(" ")} ${things.join(", ")}.`;
  }

  paint(ctx, now) {
    const { width, height } = ctx.canvas;
    const across = this.columns + 2 * this.margin;
    const size = Math.max(1, Math.floor(Math.min(width, height * this.aspect) / across));
    const left = Math.round((width - size * this.columns) / 2);
    const top = Math.round((height - size * this.rows) / 2);
    const centre = (x, y) => [left + (x + 0.5) * size, top + (y + 0.5) * size];
    const put = (x, y, draw) => at(ctx, ...centre(x, y), size, draw);
    this.#layer.paint(ctx, this.#frame.barriers, (back) =>
      this.#paintGround(back, left, top, size),
    );
    drawFire(ctx, this.#flames(centre, now), size, now);
    const underfoot = new Set(this.#frame.players.map((player) => player.cell));
    const bombs = (covered) =>
      this.#frame.bombs.filter(([cell]) => underfoot.has(cell) === covered);
    for (const bomb of bombs(false)) this.#paintBomb(ctx, put, bomb, 1, now);
    this.#paintPlayers(ctx, put, now);
    for (const bomb of bombs(true)) this.#paintBomb(ctx, put, bomb, 0.62, now);
    for (const { x, y, draw, age } of this.#motion.effects(now)) put(x, y, () => draw(ctx, age));
  }

  #paintGround(ctx, left, top, size) {
    const { floors, wall } = this.look;
    const [width, height, rim] = [size * this.columns, size * this.rows, size * 0.2];
    if (this.look.hasRim) {
      box(ctx, wall[0], left - rim, top - rim, width + 2 * rim, height + 2 * rim, rim * 1.5);
    }
    const put = (x, y, draw) =>
      at(ctx, left + (x + 0.5) * size, top + (y + 0.5) * size, size, draw);
    const walls = [];
    this.scenery.terrain.forEach((row, y) => {
      [...row].forEach((sign, x) => {
        box(ctx, floors[(x + y) % 2], left + x * size, top + y * size, size, size);
        if (sign === "#") walls.push([x, y]);
      });
    });
    for (const [x, y] of walls) put(x, y, () => drawWall(ctx, wall));
    for (const cell of this.#frame.barriers) put(...this.#xy(cell), () => drawCrate(ctx));
  }

  #flames(centre, now) {
    const point = (cell) => {
      const [x, y] = centre(...this.#xy(cell));
      return { x, y };
    };
    return [...this.#litAt].map(([cell, litAt]) => ({
      ...point(cell),
      heat: Math.min(1, Math.max(0.3, (now - litAt) / FLARE_MS)),
      touches: [cell + 1, cell + this.columns + 1].filter((one) => this.#litAt.has(one)).map(point),
    }));
  }

  #paintBomb(ctx, put, [cell, ticks], scale, now) {
    const left = this.look.countdown(ticks, this.scenery.tick_ms);
    put(...this.#xy(cell), () => {
      ctx.translate((1 - scale) * 90, (1 - scale) * 55);
      ctx.scale(scale, scale);
      drawBomb(ctx, `${left}`, left <= 1, now);
    });
  }

  #paintPlayers(ctx, put, now) {
    const placed = this.#frame.players.filter((player) => player.cell !== null);
    for (const player of placed.sort((one, other) => one.cell - other.cell)) {
      const pose = this.#motion.pose(player.id, now);
      const sharing = placed.filter((other) => other.cell === player.cell);
      const aside = ((sharing.indexOf(player) + 0.5) / sharing.length - 0.5) * 0.9;
      put(pose.x + aside, pose.y, () => {
        if (sharing.length > 1) ctx.scale(0.8, 0.8);
        ctx.globalAlpha = player.dead ? 0.85 : 1;
        if (player.dead) drawGhost(ctx, player.id);
        else drawFigure(ctx, player.id, player.built_in || this.look.allAreBots, pose);
        if (player.id === this.me) drawPointer(ctx);
      });
    }
  }
}
