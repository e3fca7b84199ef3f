// Walls, crates, bombs and fire.

import { OUTLINE } from "./colours.js";
import { box, line, oval, shape, write } from "./drawing.js";

export function drawWall(ctx, [side, top, gleam]) {
  box(ctx, "#00000038", -48, -38, 100, 96, 14);
  box(ctx, side, -48, -46, 96, 94, 13);
  box(ctx, top, -48, -48, 96, 78, 13);
  line(ctx, gleam, 5, -36, -14, -36, -32, -32, -36, -4, -36);
}

export function drawCrate(ctx) {
  box(ctx, "#00000038", -43, -32, 90, 84, 9);
  box(ctx, "#8a5426", -44, -42, 88, 87, 8);
  box(ctx, "#dfa05a", -44, -44, 88, 75, 8);
  box(ctx, "#b97a3a", -33, -34, 66, 55, 3);
  line(ctx, "#a0652c", 3, -11, -32, -11, 19);
  line(ctx, "#a0652c", 3, 11, -32, 11, 19);
  line(ctx, "#dfa05a", 11, -32, 20, 32, -33);
}

export function drawSplinters(ctx, age) {
  ctx.globalAlpha = 1 - age * age;
  for (let piece = 0; piece < 7; piece++) {
    const angle = piece * 0.9;
    ctx.save();
    ctx.translate(Math.cos(angle) * 85 * age, Math.sin(angle) * 70 * age + 90 * age * (age - 0.7));
    ctx.rotate(angle + age * 7);
    box(ctx, piece % 2 ? "#dfa05a" : "#8a5426", -13, -5, 26, 10, 2);
    ctx.restore();
  }
}

export function drawBomb(ctx, label, isUrgent, now) {
  const swell = 1 + 0.05 * Math.sin(now / (isUrgent ? 45 : 130));
  oval(ctx, "#00000048", 0, 36, 30, 8);
  ctx.scale(swell, swell);
  line(ctx, "#e8d5a8", 5, 14, -26, 22, -38, 31, -39);
  oval(ctx, isUrgent ? "#fff1d6" : "#a9b2e6", 0, 4, 35);
  oval(ctx, isUrgent ? "#d92f3a" : OUTLINE, 0, 4, 32);
  line(ctx, "#ffffff70", 5, -22, -4, -18, -13, -10, -19);
  write(ctx, "#ffffff", label, 0, 8, 38);
  ctx.translate(32, -39);
  ctx.rotate(now / 90);
  shape(ctx, "#ffcf3f", 0, -14, 4, -4, 14, 0, 4, 4, 0, 14, -4, 4, -14, 0, -4, -4);
}

const FLAME_LAYERS = [
  ["#f4442e55", 1.02],
  ["#f4512e", 0.8],
  ["#ff9d2e", 0.58],
  ["#fff2b0", 0.28],
];

/** `flames` has each burning cell's centre, its `heat` (0 to 1) and the centres that it touches. */
export function drawFire(ctx, flames, size, now) {
  for (const [colour, share] of FLAME_LAYERS) {
    for (const { x, y, heat, touches } of flames) {
      const width = size * share * heat;
      const flicker = 1.08 + 0.09 * Math.sin(now / 55 + (x * 2 + y * 3) / size);
      oval(ctx, colour, x, y, (width / 2) * flicker);
      for (const other of touches) line(ctx, colour, width * 0.92, x, y, other.x, other.y);
    }
  }
}
