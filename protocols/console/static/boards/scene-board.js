// Paints any game from the scenes that its plug-in draws.

import { at, CachedLayer, oval } from "./drawing.js";
import { drawFigure, drawPointer, drawToken } from "./figures.js";
import { Motion } from "./motion.js";
import { readPicture } from "./scene.js";
import { colourOver, drawPiece, drawText, drawTiles } from "./scene-art.js";

const MARGIN = 0.5; // In cells.
const LONGEST_STEP_MS = 250;
const LARGEST_CELL_PX = 72;
const SMALLEST_FIGURE_PX = 22;
const THINGS_DESCRIBED = 60;

export class SceneBoard {
  me = null;
  /** It only ever gets taller, so that the buttons under the board do not jump about. */
  aspect = 1.8;
  #motion = new Motion();
  #layer = new CachedLayer();
  #picture = readPicture(null);
  #players = new Map();
  #figures = [];
  #columns = 0;
  #rows = 0;

  /** `ms` is how long the change should take to watch: 0 for a jump. */
  show({ scene, players }, now, ms) {
    this.#picture = readPicture(scene);
    this.#fit(this.#picture);
    // A game that has no board at all would otherwise show an empty box.
    const seated = this.#columns
      ? this.#picture.sprites.filter((sprite) => sprite.seat)
      : players.map(({ id }, index) => ({ x: index * 1.5, y: 0, seat: id }));
    const counts = Map.groupBy(seated, (sprite) => sprite.seat);
    // Of several sprites with one seat, nothing says which went where, so they do not glide.
    this.#figures = seated.map((sprite) => {
      const own = counts.get(sprite.seat);
      const key = own.length > 1 ? `${sprite.seat} ${sprite.x} ${sprite.y}` : sprite.seat;
      return { ...sprite, key, isFirst: own[0] === sprite };
    });
    for (const { key, x, y } of this.#figures) {
      this.#motion.moveTo(key, x, y, now, Math.min(ms, LONGEST_STEP_MS));
    }
    this.#motion.keepOnly(this.#figures.map((figure) => figure.key));
    for (const { id, score } of ms ? players : []) {
      const [gain, figure] = [score - this.#players.get(id)?.score, counts.get(id)?.[0]];
      if (gain && figure) this.#motion.addPoints(figure.x, figure.y, now, gain);
    }
    this.#players = new Map(players.map((player) => [player.id, player]));
  }

  /** Keeps the room that a scene has needed, so a label that comes and goes does not rescale it. */
  #fit({ columns, rows }) {
    if (!columns) return;
    const keep = (had, needed) => (needed < had / 2 ? needed : Math.max(had, needed));
    [this.#columns, this.#rows] = [keep(this.#columns, columns), keep(this.#rows, rows)];
    const shape = (this.#columns + 2 * MARGIN) / (this.#rows + 2 * MARGIN);
    this.aspect = Math.max(1, Math.min(this.aspect, shape));
  }

  describe() {
    const { grid, sprites, labels } = this.#picture;
    const who = ({ seat, text }) => {
      if (seat) return seat === this.me ? "You" : `Player ${seat}`;
      return text || "A piece";
    };
    const place = (name, x, y) => `${name}: column ${x + 1}, row ${y + 1}.`;
    const written = grid.flatMap((row, y) =>
      row.flatMap((tile, x) => (tile?.text.trim() ? place(tile.text, x, y) : [])),
    );
    const things = [
      ...labels.map(({ text }) => text.trim()),
      ...sprites.map((sprite) => place(who(sprite), sprite.x, sprite.y)),
      ...written,
    ];
    return things.slice(0, THINGS_DESCRIBED).join(" ") || "Nothing is on the board.";
  }

  paint(ctx, now) {
    const { grid, gridKey, sprites, labels } = this.#picture;
    const view = this.#view(ctx.canvas);
    const { left, top, size } = view;
    const put = (x, y, draw) =>
      at(ctx, left + (x + 0.5) * size, top + (y + 0.5) * size, size, draw);
    this.#layer.paint(ctx, `${left} ${top} ${size} ${gridKey}`, (layer) =>
      drawTiles(layer, grid, view),
    );
    for (const one of sprites) if (!one.seat) put(one.x, one.y, () => drawPiece(ctx, one));
    this.#paintFigures(ctx, put, size, now);
    for (const { x, y, glyphs, colour } of labels) {
      const colourAt = (start) => colourOver(grid[Math.round(y)]?.[Math.floor(x + start)], colour);
      put(x, y, () => drawText(ctx, glyphs, -50, colourAt));
    }
    for (const { x, y, draw, age } of this.#motion.effects(now)) put(x, y, () => draw(ctx, age));
  }

  #view({ width, height }) {
    const [columns, rows] = [this.#columns || this.#figures.length * 1.5 - 0.5, this.#rows || 1];
    const size = Math.min(
      width / (columns + 2 * MARGIN),
      height / (rows + 2 * MARGIN),
      Math.max(LARGEST_CELL_PX * devicePixelRatio, height / 7),
    );
    return { left: (width - size * columns) / 2, top: (height - size * rows) / 2, size };
  }

  #paintFigures(ctx, put, size, now) {
    const byCell = Map.groupBy(this.#figures, ({ x, y }) => `${x} ${y}`);
    for (const figure of this.#figures.toSorted((one, other) => one.y - other.y)) {
      const { seat, colour, text } = figure;
      const pose = this.#motion.pose(figure.key, now);
      const sharing = byCell.get(`${figure.x} ${figure.y}`);
      const aside = ((sharing.indexOf(figure) + 0.5) / sharing.length - 0.5) * 0.9;
      put(pose.x + aside, pose.y, () => {
        if (sharing.length > 1) ctx.scale(0.8, 0.8);
        // The figure has its seat's colour, as in the scores. The sprite's may be its team's.
        if (colour) oval(ctx, colourOver(null, colour), 0, 36, 46, 14);
        if (size < SMALLEST_FIGURE_PX * devicePixelRatio) drawToken(ctx, seat);
        else drawFigure(ctx, seat, this.#players.get(seat)?.built_in, pose);
        if (seat === this.me && figure.isFirst) drawPointer(ctx);
        if (text?.trim() && text !== seat) at(ctx, 36, -34, 55, () => drawPiece(ctx, figure));
      });
    }
  }
}
