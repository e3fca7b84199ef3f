// A small picture of each game, three cells each way, drawn with the boards' own sprites.

import { hueOf, OUTLINE } from "../boards/colours.js";
import { at, box, write } from "../boards/drawing.js";
import { drawFigure, standing } from "../boards/figures.js";
import { el } from "../lib/dom.js";

export const POSTER_CELL = 112;

export function drawPosterFloor(ctx, colours) {
  for (let cell = 0; cell < 9; cell++) {
    const [x, y] = [cell % 3, Math.floor(cell / 3)];
    box(ctx, colours[cell % 2], x * POSTER_CELL, y * POSTER_CELL, POSTER_CELL, POSTER_CELL);
  }
}

/** A player, beside a piece with the game's initial. */
function drawStockPoster(ctx, put, kind) {
  const shade = (lightness) => `oklch(${lightness} 0.11 ${hueOf(kind.name)})`;
  drawPosterFloor(ctx, [shade(0.5), shade(0.47)]);
  put(1.6, 0.6, 1.45, () => {
    ctx.rotate(0.2);
    box(ctx, OUTLINE, -45, -45, 90, 96, 18);
    box(ctx, "#cfc6b0", -41, -41, 82, 88, 14);
    box(ctx, "#fff6e8", -41, -41, 82, 79, 14);
    write(ctx, shade(0.45), kind.title[0], 0, 3, 60);
  });
  put(0.5, 1.4, 1.5, () => drawFigure(ctx, "A", !kind.canBePlayed, standing(1, -1)));
}

export function poster(kind) {
  const size = 3 * POSTER_CELL;
  const canvas = el("canvas.poster", { width: size, height: size, "aria-hidden": "true" });
  const ctx = canvas.getContext("2d");
  const put = (x, y, scale, draw) =>
    at(ctx, (x + 0.5) * POSTER_CELL, (y + 0.5) * POSTER_CELL, POSTER_CELL * scale, draw);
  (kind.artwork.poster ?? drawStockPoster)(ctx, put, kind);
  return canvas;
}
