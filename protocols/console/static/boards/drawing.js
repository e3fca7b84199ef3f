// Canvas strokes that every sprite uses. A sprite is drawn in a square of 100, centred on (0, 0).

export function at(ctx, x, y, size, draw) {
  ctx.save();
  ctx.translate(x, y);
  ctx.scale(size / 100, size / 100);
  draw();
  ctx.restore();
}

export function box(ctx, colour, x, y, width, height, radius = 0) {
  ctx.fillStyle = colour;
  ctx.beginPath();
  ctx.roundRect(x, y, width, height, radius);
  ctx.fill();
}

export function oval(ctx, colour, x, y, across, down = across) {
  ctx.fillStyle = colour;
  ctx.beginPath();
  ctx.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  ctx.fill();
}

function trace(ctx, points) {
  ctx.beginPath();
  for (let index = 0; index < points.length; index += 2)
    ctx.lineTo(points[index], points[index + 1]);
}

export function line(ctx, colour, width, ...points) {
  Object.assign(ctx, {
    strokeStyle: colour,
    lineWidth: width,
    lineCap: "round",
    lineJoin: "round",
  });
  trace(ctx, points);
  ctx.stroke();
}

export function shape(ctx, colour, ...points) {
  ctx.fillStyle = colour;
  trace(ctx, points);
  ctx.fill();
}

export function write(ctx, colour, text, x, y, size, outline = null) {
  ctx.font = `800 ${size}px "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif`;
  Object.assign(ctx, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  if (outline) {
    Object.assign(ctx, { strokeStyle: outline, lineWidth: size / 4 });
    ctx.strokeText(text, x, y);
  }
  ctx.fillStyle = colour;
  ctx.fillText(text, x, y);
}

/** What rarely changes, drawn once for each `key` and then copied. */
export class CachedLayer {
  #canvas = document.createElement("canvas");
  #key = null;

  paint(ctx, key, draw) {
    const { width, height } = ctx.canvas;
    if (this.#key !== `${width} ${height} ${key}`) {
      this.#key = `${width} ${height} ${key}`;
      Object.assign(this.#canvas, { width, height });
      draw(this.#canvas.getContext("2d"));
    }
    ctx.drawImage(this.#canvas, 0, 0);
  }
}
