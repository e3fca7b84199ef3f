// Markers at the board's edge, which point to things that are in sight but do not fit on it.

import { at, oval, shape } from "../../boards/drawing.js";
import { drawItem } from "./mine-art.js";

const SIZE_PX = 26;

/** Null if the point (x, y) is on the canvas. The marker lies on the way to it from the middle. */
export function markerFor({ width, height }, x, y, thing) {
  const size = SIZE_PX * devicePixelRatio;
  const [across, down] = [x - width / 2, y - height / 2];
  if (Math.abs(across) < width / 2 && Math.abs(down) < height / 2) return null;
  const [roomAcross, roomDown] = [width / 2 - size * 0.85, height / 2 - size * 0.85];
  const share = Math.min(roomAcross / Math.abs(across), roomDown / Math.abs(down));
  return {
    ...thing,
    size,
    x: width / 2 + across * share,
    y: height / 2 + down * share,
    bearing: Math.atan2(down, across),
    distance: Math.hypot(across, down),
  };
}

export function drawMarker(ctx, { x, y, size, bearing, sign }) {
  at(ctx, x, y, size, () => {
    ctx.rotate(bearing);
    shape(ctx, "#ffffff", 80, 0, 36, -32, 36, 32);
    oval(ctx, "#ffffff", 0, 0, 52);
    oval(ctx, "#1b1e36", 0, 0, 46);
  });
  at(ctx, x, y, size * 0.75, () => drawItem(ctx, sign));
}
