// A small picture of each game, drawn with the boards' own sprites.

import { drawBomb, drawCrate, drawFire, drawWall, LOOKS } from "../boards/bomb-art.js";
import { drawFigure } from "../boards/figures.js";
import { drawItem, drawTerrain } from "../boards/mine-art.js";
import { at, box } from "../boards/pen.js";
import { el } from "../lib/dom.js";

const CELL = 112;
const pose = (x, y) => ({ facing: [x, y], stride: 0 });

function chequer(pen, kind) {
  for (let cell = 0; cell < 9; cell++) {
    box(
      pen,
      LOOKS[kind].floors[cell % 2],
      (cell % 3) * CELL,
      Math.floor(cell / 3) * CELL,
      CELL,
      CELL,
    );
  }
}

const SCENES = {
  dynablaster(pen, put) {
    chequer(pen, "dynablaster");
    for (const [x, y] of [
      [0, 0],
      [2, 2],
      [1, 2],
    ])
      put(x, y, 1, () => drawCrate(pen));
    put(2, 0, 1, () => drawWall(pen, LOOKS.dynablaster.wall));
    put(1.8, 1.15, 1.2, () => drawBomb(pen, "3", false, 0));
    put(0.6, 1.05, 1.5, () => drawFigure(pen, "1", false, pose(1, 0)));
  },
  nuggets(pen, put) {
    drawTerrain(pen, ["---", "...", "..."], { left: 0, top: 0, wide: CELL, tall: CELL });
    put(1.85, 1.75, 1.25, () => drawItem(pen, "*"));
    put(0.6, 1.15, 1.5, () => drawFigure(pen, "B", false, pose(1, 1)));
  },
  arena(pen, put) {
    chequer(pen, "arena");
    const touches = [
      { x: 2.5 * CELL, y: 0 },
      { x: 0.5 * CELL, y: 2.5 * CELL },
    ];
    drawFire(pen, [{ x: 2.5 * CELL, y: 2.5 * CELL, heat: 1, touches }], CELL, 0);
    put(0.55, 0.7, 1.5, () => drawFigure(pen, "C", true, pose(1, 1)));
  },
};

export function poster(kind) {
  const canvas = el("canvas.poster", { width: 3 * CELL, height: 3 * CELL, "aria-hidden": "true" });
  const pen = canvas.getContext("2d");
  SCENES[kind](pen, (x, y, scale, draw) =>
    at(pen, (x + 0.5) * CELL, (y + 0.5) * CELL, CELL * scale, draw),
  );
  return canvas;
}
