// Canvas strokes that every sprite uses. A sprite is drawn in a square of 100, centred on (0, 0).

export function at(pen, x, y, size, draw) {
  pen.save();
  pen.translate(x, y);
  pen.scale(size / 100, size / 100);
  draw();
  pen.restore();
}

export function box(pen, colour, x, y, width, height, radius = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

export function oval(pen, colour, x, y, across, down = across) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  pen.fill();
}

function trace(pen, points) {
  pen.beginPath();
  for (let index = 0; index < points.length; index += 2)
    pen.lineTo(points[index], points[index + 1]);
}

export function line(pen, colour, width, ...points) {
  Object.assign(pen, {
    strokeStyle: colour,
    lineWidth: width,
    lineCap: "round",
    lineJoin: "round",
  });
  trace(pen, points);
  pen.stroke();
}

export function shape(pen, colour, ...points) {
  pen.fillStyle = colour;
  trace(pen, points);
  pen.fill();
}

export function write(pen, colour, text, x, y, size, outline = null) {
  pen.font = `800 ${size}px "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif`;
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  if (outline) {
    Object.assign(pen, { strokeStyle: outline, lineWidth: size / 4 });
    pen.strokeText(text, x, y);
  }
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}

/** What rarely changes, drawn once for each `key` and then copied. */
export class Backdrop {
  #canvas = document.createElement("canvas");
  #key = null;

  paint(pen, key, draw) {
    const { width, height } = pen.canvas;
    if (this.#key !== `${width} ${height} ${key}`) {
      this.#key = `${width} ${height} ${key}`;
      Object.assign(this.#canvas, { width, height });
      draw(this.#canvas.getContext("2d"));
    }
    pen.drawImage(this.#canvas, 0, 0);
  }
}
