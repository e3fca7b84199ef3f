// Nuggets' rooms, passages and things to find.

import { OUTLINE } from "../../boards/colours.js";
import { box, line, oval, shape, write } from "../../boards/drawing.js";

export const REMEMBERED = ","; // Floor that has been seen, and is out of sight.

const GROUND = {
  ".": ["#6b5238", "#654d34"],
  "#": ["#5a4c42", "#54473d"],
  [REMEMBERED]: ["#2a2836", "#272533"],
};

/** `view` says where cell (0, 0) lies, and how wide and tall a cell is. */
export function drawTerrain(ctx, terrain, view) {
  const { left, top, wide, tall } = view;
  const span = (origin, size, room, most) => [
    Math.max(0, Math.floor(-origin / size)),
    Math.min(most, Math.ceil((room - origin) / size)),
  ];
  const [firstX, lastX] = span(left, wide, ctx.canvas.width, terrain[0].length);
  const [firstY, lastY] = span(top, tall, ctx.canvas.height, terrain.length);
  for (let y = firstY; y < lastY; y++) {
    for (let x = firstX; x < lastX; x++) {
      const sign = terrain[y][x];
      if (sign === " ") continue;
      const [x0, y0] = [Math.round(left + x * wide), Math.round(top + y * tall)];
      const [width, height] = [
        Math.round(left + (x + 1) * wide) - x0,
        Math.round(top + (y + 1) * tall) - y0,
      ];
      if (sign in GROUND) drawGround(ctx, sign, x, y, [x0, y0, width, height]);
      else drawStone(ctx, x + y, [x0, y0, width, height]);
    }
  }
}

function drawGround(ctx, sign, x, y, [left, top, width, height]) {
  ctx.fillStyle = GROUND[sign][(x + y) % 2];
  ctx.fillRect(left, top, width, height);
  const grit = (x * 7 + y * 13 + x * y) % 9;
  if (width > 12 && (sign === "#" || grit < 2)) {
    const [across, down] = [0.25 + (grit % 3) * 0.22, 0.25 + (grit % 4) * 0.16];
    oval(ctx, "#ffffff14", left + width * across, top + height * down, width * 0.1, width * 0.07);
  }
}

function drawStone(ctx, turn, [left, top, width, height]) {
  const gap = width > 8 ? Math.max(1, width * 0.04) : 0;
  const [inner, round] = [width - 2 * gap, gap * 3];
  box(ctx, "#3a4163", left + gap, top + gap, inner, height - 2 * gap, round);
  box(ctx, turn % 3 ? "#69739e" : "#737da9", left + gap, top + gap, inner, height * 0.7, round);
}

function drawNugget(ctx, x, y, size) {
  const points = (...shares) => shares.map((share, index) => (index % 2 ? y : x) + share * size);
  shape(ctx, "#c98a12", ...points(-1, 0.1, -0.5, -0.8, 0.5, -0.9, 1, 0, 0.6, 0.8, -0.6, 0.8));
  shape(ctx, "#ffd23f", ...points(-1, 0.1, -0.5, -0.8, 0.5, -0.9, 0.8, -0.1, 0.1, 0.4));
  shape(ctx, "#fff6c2", ...points(-0.55, -0.1, -0.35, -0.6, 0.2, -0.65));
}

function drawGold(ctx) {
  oval(ctx, "#ffd23f26", 0, 4, 52);
  drawNugget(ctx, 0, -12, 22);
  drawNugget(ctx, -18, 16, 21);
  drawNugget(ctx, 19, 17, 19);
}

function drawTreasure(ctx) {
  oval(ctx, "#6fe3ff26", 0, 0, 52);
  shape(ctx, "#2aa9d6", -36, -8, -20, -30, 20, -30, 36, -8, 0, 36);
  shape(ctx, "#8aeaff", -36, -8, -20, -30, 20, -30, 36, -8);
  shape(ctx, "#d9f9ff", -13, -8, 13, -8, 0, 36);
}

function drawFood(ctx) {
  oval(ctx, "#e8484f", -10, 8, 22, 26);
  oval(ctx, "#e8484f", 10, 8, 22, 26);
  line(ctx, "#5d3a1a", 6, 0, -14, 2, -30);
  oval(ctx, "#7bd66a", 15, -28, 12, 6);
}

export function drawItem(ctx, sign) {
  const draw = { "*": drawGold, $: drawTreasure, ":": drawFood }[sign];
  if (draw) return draw(ctx);
  oval(ctx, "#b79cff", 0, 0, 42);
  oval(ctx, OUTLINE, 0, 0, 33);
  write(ctx, "#e4d9ff", sign === "^" ? "?" : sign, 0, 4, 48);
}

/** The dark closes in with distance from the player's lamp. */
export function drawLamplight(ctx, x, y, size) {
  const light = ctx.createRadialGradient(x, y, 0, x, y, size * 17);
  light.addColorStop(0, "#ffc46a40");
  light.addColorStop(0.3, "#ffb04a10");
  light.addColorStop(1, "#0d0f1e88");
  ctx.save();
  ctx.globalCompositeOperation = "source-atop";
  ctx.fillStyle = light;
  ctx.fillRect(0, 0, ctx.canvas.width, ctx.canvas.height);
  ctx.restore();
}
