// The players. A person has a round helmet, and a bot a square head with an aerial.

import { colourOf, INK } from "./colours.js";
import { box, line, oval, shape, write } from "./pen.js";

const SHADE = "#00000030";

/** `pose` has `facing` ([x, y]) and `stride` (-1 to 1, and 0 at rest). */
export function drawFigure(pen, seat, isBot, pose) {
  const colour = colourOf(seat);
  const [lookX, lookY] = pose.facing;
  const corners = isBot ? [14, 14, 16, 16] : [36, 36, 20, 20];
  oval(pen, "#00000048", 0, 38, 32, 9);
  for (const side of [-1, 1]) box(pen, INK, side * 16 - 11, 26 + side * pose.stride * 6, 22, 15, 7);
  pen.translate(0, -Math.abs(pose.stride) * 5);
  if (isBot) {
    line(pen, INK, 6, 0, -38, 0, -49);
    oval(pen, INK, 0, -52, 9);
    oval(pen, colour, 0, -52, 5);
  }
  box(
    pen,
    INK,
    -37,
    -44,
    74,
    78,
    corners.map((radius) => radius + 4),
  );
  box(pen, colour, -33, -40, 66, 70, corners);
  box(pen, SHADE, -33, 21, 66, 9, [0, 0, 18, 18]);
  box(pen, isBot ? INK : "#fff6e8", -24 + lookX * 4, -29 + lookY * 3, 48, 25, isBot ? 7 : 13);
  for (const side of [-1, 1]) {
    box(pen, isBot ? "#ffffff" : INK, side * 10 - 3.5 + lookX * 9, -23 + lookY * 6, 7, 13, 4);
  }
  write(pen, INK, seat, 0, 14, seat.length > 2 ? 22 : 30);
}

export function drawGhost(pen, seat) {
  const sheet = "#dfe3f7";
  box(pen, INK, -35, -43, 70, 84, [35, 35, 8, 8]);
  box(pen, sheet, -30, -38, 60, 60, [30, 30, 0, 0]);
  shape(pen, sheet, -30, 21, -30, 36, -18, 28, -10, 37, 0, 28, 10, 37, 18, 28, 30, 36, 30, 21);
  for (const x of [-12, 12]) {
    line(pen, INK, 4, x - 5, -19, x + 5, -9);
    line(pen, INK, 4, x + 5, -19, x - 5, -9);
  }
  write(pen, INK, seat, 0, 12, 26);
}

/** Points at the visitor's own figure. */
export function drawPointer(pen) {
  line(pen, INK, 9, -12, -70, 12, -70, 0, -55, -12, -70);
  shape(pen, "#ffffff", -12, -70, 12, -70, 0, -55);
}

/** For a map so small that a figure would be a smudge. */
export function drawToken(pen, seat) {
  oval(pen, INK, 0, 0, 54);
  oval(pen, colourOf(seat), 0, 0, 46);
  write(pen, INK, seat, 0, 5, 68);
}
