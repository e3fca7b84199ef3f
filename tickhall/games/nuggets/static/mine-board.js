// Paints Nuggets: the whole map, or the part around one player. A player's frames bring their own
// `terrain`, which is as much as they have seen.

import { at, box, CachedLayer, oval } from "../../boards/drawing.js";
import { drawFigure, drawPointer, drawToken } from "../../boards/figures.js";
import { Motion } from "../../boards/motion.js";
import { count } from "../../lib/words.js";
import { drawMarker, markerFor } from "./edge-markers.js";
import { drawItem, drawLamplight, drawTerrain } from "./mine-art.js";

const TALLEST_CELL = 1.7; // Maps are drawn for terminals, whose cells are tall.
const STEP_MS = 110;
const LONGEST_RUN = 80;

export class MineBoard {
  me = null;
  canFollow = true;
  follows = null;
  #motion = new Motion();
  #layer = new CachedLayer();
  #frame = null;
  #view = null;
  #markers = [];

  constructor(scenery) {
    this.scenery = scenery;
    this.columns = scenery.terrain[0].length;
    this.rows = scenery.terrain.length;
  }

  /** Null leaves the shape to the page. */
  get aspect() {
    return this.follows ? null : (this.columns + 2) / (this.rows + 2) / TALLEST_CELL;
  }

  #xy(cell) {
    return [cell % (this.columns + 1), Math.floor(cell / (this.columns + 1))];
  }

  show(next, now, ms) {
    const frame = { items: {}, terrain: this.scenery.terrain, ...next };
    const scores = new Map(this.#frame?.players.map((player) => [player.id, player.score]));
    for (const { id, cell, score } of frame.players) {
      this.#motion.moveTo(id, ...this.#xy(cell), now, Math.min(ms, STEP_MS), LONGEST_RUN);
      const found = score - scores.get(id);
      if (ms && found) this.#motion.addPoints(...this.#xy(cell), now, found);
    }
    this.#motion.keepOnly(frame.players.map((player) => player.id));
    this.#frame = frame;
  }

  describe() {
    const { players, items } = this.#frame;
    const place = (cell) => `column ${this.#xy(cell)[0] + 1}, row ${this.#xy(cell)[1] + 1}`;
    const who = (id) => (id === this.me ? "You" : `Player ${id}`);
    const piles = [...(items["*"] ?? []), ...(items.$ ?? [])];
    const first = piles.length ? `, the first at ${place(piles[0])}` : "";
    const places = players.map(({ id, cell }) => `${who(id)}: ${place(cell)}.`);
    return `${places.join(" ")} ${count(piles.length, "pile")} in sight${first}.`;
  }

  /** The column and row under a point of the canvas, or that which a marker there stands for. */
  spotAt(x, y) {
    const marker = this.#markers.findLast(
      (one) => Math.hypot(one.x - x, one.y - y) < one.size * 0.7,
    );
    if (marker) return marker.spot;
    const { left, top, wide, tall } = this.#view;
    return [Math.floor((x - left) / wide), Math.floor((y - top) / tall)];
  }

  paint(ctx, now) {
    const { terrain, items, players } = this.#frame;
    const followed = this.#motion.pose(this.follows, now);
    const view = followed ? this.#closeUp(ctx.canvas, followed) : this.#wholeMap(ctx.canvas);
    const centre = (x, y) => [view.left + (x + 0.5) * view.wide, view.top + (y + 0.5) * view.tall];
    const put = (x, y, size, draw) => at(ctx, ...centre(x, y), size, draw);
    this.#view = view;
    if (followed) drawTerrain(ctx, terrain, view);
    else this.#layer.paint(ctx, "", (back) => drawTerrain(back, terrain, view));
    if (this.me && followed) drawLamplight(ctx, ...centre(followed.x, followed.y), view.wide);
    if (followed) this.#paintInset(ctx, followed);
    for (const [sign, cells] of Object.entries(items)) {
      const size = Math.max((view.wide + view.tall) / 2, 7 * devicePixelRatio);
      for (const cell of cells) put(...this.#xy(cell), size, () => drawItem(ctx, sign));
    }
    const size = Math.max(view.tall * 1.1, 13 * devicePixelRatio);
    for (const { id, built_in: isBot } of players) {
      const pose = this.#motion.pose(id, now);
      put(pose.x, pose.y, size, () => {
        if (size < 28 * devicePixelRatio) return drawToken(ctx, id);
        drawFigure(ctx, id, isBot, pose);
        if (id === this.me) drawPointer(ctx);
      });
    }
    for (const { x, y, draw, age } of this.#motion.effects(now)) {
      put(x, y, size * 1.3, () => draw(ctx, age));
    }
    this.#markers = this.me && followed ? this.#markersBeyond(ctx.canvas, centre) : [];
    for (const marker of this.#markers) drawMarker(ctx, marker);
  }

  /** For what is in sight but off the canvas. The nearest come last, and so lie on top. */
  #markersBeyond(canvas, centre) {
    const things = Object.entries(this.#frame.items).flatMap(([sign, cells]) =>
      cells.map((cell) => ({ sign, spot: this.#xy(cell) })),
    );
    return things
      .flatMap((thing) => markerFor(canvas, ...centre(...thing.spot), thing) ?? [])
      .sort((one, other) => other.distance - one.distance);
  }

  #wholeMap({ width, height }) {
    const wide = Math.min(width / (this.columns + 2), height / (this.rows + 2));
    const tall = Math.min(height / (this.rows + 2), wide * TALLEST_CELL);
    return {
      left: (width - wide * this.columns) / 2,
      top: (height - tall * this.rows) / 2,
      wide,
      tall,
    };
  }

  #closeUp({ width, height }, { x, y }) {
    const size = Math.round(Math.max(26 * devicePixelRatio, Math.min(width / 25, height / 15)));
    return {
      left: width / 2 - (x + 0.5) * size,
      top: height / 2 - (y + 0.5) * size,
      wide: size,
      tall: size,
    };
  }

  /** The whole map in a corner, to find one's way by. */
  #paintInset(ctx, followed) {
    const { width, height } = ctx.canvas;
    const { terrain } = this.#frame;
    const wide = Math.min((width * 0.27) / this.columns, (height * 0.18) / this.rows);
    const [tall, gap] = [wide * 1.4, 8 * devicePixelRatio];
    const [across, down] = [wide * this.columns, tall * this.rows];
    const view = { left: width - across - 2 * gap, top: height - down - 2 * gap, wide, tall };
    this.#layer.paint(ctx, terrain, (back) => {
      box(
        back,
        "#1b1e36e6",
        view.left - gap,
        view.top - gap,
        across + 2 * gap,
        down + 2 * gap,
        gap,
      );
      drawTerrain(back, terrain, view);
    });
    const [x, y] = [view.left + (followed.x + 0.5) * wide, view.top + (followed.y + 0.5) * tall];
    oval(ctx, "#ffffff", x, y, gap * 0.4);
  }
}
