// A small picture of each game, drawn with the boards' own sprites.

import { drawBomb, drawCrate, drawFire, drawWall, LOOKS } from "../boards/bomb-art.js";
import { at, box } from "../boards/drawing.js";
import { drawFigure } from "../boards/figures.js";
import { drawItem, drawTerrain } from "../boards/mine-art.js";
import { el } from "../lib/dom.js";

const CELL = 112;
const pose = (x, y) => ({ facing: [x, y], stride: 0 });

function chequer(ctx, kind) {
  for (let cell = 0; cell < 9; cell++) {
    box(
      ctx,
      LOOKS[kind].floors[cell % 2],
      (cell % 3) * CELL,
      Math.floor(cell / 3) * CELL,
      CELL,
      CELL,
    );
  }
}

const SCENES = {
  dynablaster(ctx, put) {
    chequer(ctx, "dynablaster");
    for (const [x, y] of [
      [0, 0],
      [2, 2],
      [1, 2],
    ])
      put(x, y, 1, () => drawCrate(ctx));
    put(2, 0, 1, () => drawWall(ctx, LOOKS.dynablaster.wall));
    put(1.8, 1.15, 1.2, () => drawBomb(ctx, "3", false, 0));
    put(0.6, 1.05, 1.5, () => drawFigure(ctx, "1", false, pose(1, 0)));
  },
  nuggets(ctx, put) {
    drawTerrain(ctx, ["---", "...", "..."], { left: 0, top: 0, wide: CELL, tall: CELL });
    put(1.85, 1.75, 1.25, () => drawItem(ctx, "*"));
    put(0.6, 1.15, 1.5, () => drawFigure(ctx, "B", false, pose(1, 1)));
  },
  arena(ctx, put) {
    chequer(ctx, "arena");
    const touches = [
      { x: 2.5 * CELL, y: 0 },
      { x: 0.5 * CELL, y: 2.5 * CELL },
    ];
    drawFire(ctx, [{ x: 2.5 * CELL, y: 2.5 * CELL, heat: 1, touches }], CELL, 0);
    put(0.55, 0.7, 1.5, () => drawFigure(ctx, "C", true, pose(1, 1)));
  },
};

export function poster(kind) {
  const canvas = el("canvas.poster", { width: 3 * CELL, height: 3 * CELL, "aria-hidden": "true" });
  const ctx = canvas.getContext("2d");
  SCENES[kind](ctx, (x, y, scale, draw) =>
    at(ctx, (x + 0.5) * CELL, (y + 0.5) * CELL, CELL * scale, draw),
  );
  return canvas;
}
