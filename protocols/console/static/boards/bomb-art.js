// The scenery, bombs and fire of Dynablaster and the arena.

import { INK } from "./colours.js";
import { box, line, oval, shape, write } from "./pen.js";

export const LOOKS = {
  dynablaster: { floors: ["#2f8a63", "#2b815c"], wall: ["#4b5578", "#7f8bb3", "#a3aed1"] },
  arena: { floors: ["#232850", "#1f2448"], wall: ["#323a80", "#4f59b8", "#7681e0"] },
};

export function drawWall(pen, [side, top, gleam]) {
  box(pen, "#00000038", -48, -38, 100, 96, 14);
  box(pen, side, -48, -46, 96, 94, 13);
  box(pen, top, -48, -48, 96, 78, 13);
  line(pen, gleam, 5, -36, -14, -36, -32, -32, -36, -4, -36);
}

export function drawCrate(pen) {
  box(pen, "#00000038", -43, -32, 90, 84, 9);
  box(pen, "#8a5426", -44, -42, 88, 87, 8);
  box(pen, "#dfa05a", -44, -44, 88, 75, 8);
  box(pen, "#b97a3a", -33, -34, 66, 55, 3);
  line(pen, "#a0652c", 3, -11, -32, -11, 19);
  line(pen, "#a0652c", 3, 11, -32, 11, 19);
  line(pen, "#dfa05a", 11, -32, 20, 32, -33);
}

export function drawSplinters(pen, age) {
  pen.globalAlpha = 1 - age * age;
  for (let piece = 0; piece < 7; piece++) {
    const angle = piece * 0.9;
    pen.save();
    pen.translate(Math.cos(angle) * 85 * age, Math.sin(angle) * 70 * age + 90 * age * (age - 0.7));
    pen.rotate(angle + age * 7);
    box(pen, piece % 2 ? "#dfa05a" : "#8a5426", -13, -5, 26, 10, 2);
    pen.restore();
  }
}

export function drawBomb(pen, label, isUrgent, now) {
  const swell = 1 + 0.05 * Math.sin(now / (isUrgent ? 45 : 130));
  oval(pen, "#00000048", 0, 36, 30, 8);
  pen.scale(swell, swell);
  line(pen, "#e8d5a8", 5, 14, -26, 22, -38, 31, -39);
  oval(pen, isUrgent ? "#fff1d6" : "#a9b2e6", 0, 4, 35);
  oval(pen, isUrgent ? "#d92f3a" : INK, 0, 4, 32);
  line(pen, "#ffffff70", 5, -22, -4, -18, -13, -10, -19);
  write(pen, "#ffffff", label, 0, 8, 38);
  pen.translate(32, -39);
  pen.rotate(now / 90);
  shape(pen, "#ffcf3f", 0, -14, 4, -4, 14, 0, 4, 4, 0, 14, -4, 4, -14, 0, -4, -4);
}

const FLAME_LAYERS = [
  ["#f4442e55", 1.02],
  ["#f4512e", 0.8],
  ["#ff9d2e", 0.58],
  ["#fff2b0", 0.28],
];

/** `flames` has each burning cell's centre, its `heat` (0 to 1) and the centres that it touches. */
export function drawFire(pen, flames, size, now) {
  for (const [colour, share] of FLAME_LAYERS) {
    for (const { x, y, heat, touches } of flames) {
      const width = size * share * heat;
      const flicker = 1.08 + 0.09 * Math.sin(now / 55 + (x * 2 + y * 3) / size);
      oval(pen, colour, x, y, (width / 2) * flicker);
      for (const other of touches) line(pen, colour, width * 0.92, x, y, other.x, other.y);
    }
  }
}
