// The players. A person has a round helmet, and a bot a square head with an aerial.

import { colourOf, OUTLINE } from "./colours.js";
import { box, line, oval, shape, write } from "./drawing.js";

const SHADE = "#00000030";

/** A seat such as "north" or "player2" must fit on a figure. */
const shortSeat = (seat) =>
  seat.length > 3 ? (/\d{1,3}$/.exec(seat)?.[0] ?? seat.slice(0, 3)) : seat;

export const standing = (x, y) => ({ facing: [x, y], stride: 0 });

/** `pose` has `facing` ([x, y]) and `stride` (-1 to 1, and 0 at rest). */
export function drawFigure(ctx, seat, isBot, pose) {
  const colour = colourOf(seat);
  const [lookX, lookY] = pose.facing;
  const corners = isBot ? [14, 14, 16, 16] : [36, 36, 20, 20];
  oval(ctx, "#00000048", 0, 38, 32, 9);
  for (const side of [-1, 1])
    box(ctx, OUTLINE, side * 16 - 11, 26 + side * pose.stride * 6, 22, 15, 7);
  ctx.translate(0, -Math.abs(pose.stride) * 5);
  if (isBot) {
    line(ctx, OUTLINE, 6, 0, -38, 0, -49);
    oval(ctx, OUTLINE, 0, -52, 9);
    oval(ctx, colour, 0, -52, 5);
  }
  box(
    ctx,
    OUTLINE,
    -37,
    -44,
    74,
    78,
    corners.map((radius) => radius + 4),
  );
  box(ctx, colour, -33, -40, 66, 70, corners);
  box(ctx, SHADE, -33, 21, 66, 9, [0, 0, 18, 18]);
  box(ctx, isBot ? OUTLINE : "#fff6e8", -24 + lookX * 4, -29 + lookY * 3, 48, 25, isBot ? 7 : 13);
  for (const side of [-1, 1]) {
    box(ctx, isBot ? "#ffffff" : OUTLINE, side * 10 - 3.5 + lookX * 9, -23 + lookY * 6, 7, 13, 4);
  }
  write(ctx, OUTLINE, shortSeat(seat), 0, 14, seat.length > 2 ? 22 : 30);
}

export function drawGhost(ctx, seat) {
  const sheet = "#dfe3f7";
  box(ctx, OUTLINE, -35, -43, 70, 84, [35, 35, 8, 8]);
  box(ctx, sheet, -30, -38, 60, 60, [30, 30, 0, 0]);
  shape(ctx, sheet, -30, 21, -30, 36, -18, 28, -10, 37, 0, 28, 10, 37, 18, 28, 30, 36, 30, 21);
  for (const x of [-12, 12]) {
    line(ctx, OUTLINE, 4, x - 5, -19, x + 5, -9);
    line(ctx, OUTLINE, 4, x + 5, -19, x - 5, -9);
  }
  write(ctx, OUTLINE, seat, 0, 12, 26);
}

/** Points at the visitor's own figure. */
export function drawPointer(ctx) {
  line(ctx, OUTLINE, 9, -12, -70, 12, -70, 0, -55, -12, -70);
  shape(ctx, "#ffffff", -12, -70, 12, -70, 0, -55);
}

/** For a map so small that a figure would be a smudge. */
export function drawToken(ctx, seat) {
  oval(ctx, OUTLINE, 0, 0, 54);
  oval(ctx, colourOf(seat), 0, 0, 46);
  write(ctx, OUTLINE, shortSeat(seat), 0, 5, seat.length > 1 ? 44 : 68);
}
