// A scene's tiles, pieces and text, in the colours that a plug-in can name.

import { OUTLINE } from "./colours.js";
import { at, box, oval } from "./drawing.js";

const FONT = 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace';

// For each colour: a tile, what stands on a dark ground, and what stands on a pale one.
const SHADES = new Map(
  Object.entries({
    black: ["#1b1e33", "#8f96bb", OUTLINE],
    grey: ["#565e80", "#c0c6de", "#555a73"],
    white: ["#f4efe3", "#f6f7ff", OUTLINE],
    red: ["#b23a48", "#ff8389", "#c01f30"],
    orange: ["#bd6226", "#ffab66", "#ab4a08"],
    yellow: ["#ecc94f", "#ffd84d", "#7a5c00"],
    green: ["#2b815c", "#8be36f", "#146c43"],
    cyan: ["#1f8391", "#5fe8d3", "#086a78"],
    blue: ["#3558b0", "#78c4ff", "#1f4cc4"],
    purple: ["#694cb0", "#c3adff", "#6335c4"],
    brown: ["#7a5230", "#dfa86c", "#74451c"],
  }).map(([name, [tile, onDark, onPale]]) => [name, { tile, onDark, onPale }]),
);

const tileColour = (tile) => (SHADES.get(tile.colour) ?? SHADES.get("grey")).tile;
const isPale = (tile) => tile?.colour === "white" || tile?.colour === "yellow";

/** The shade of a colour that can be read over this tile, or over the bare board. */
export function colourOver(tile, colour) {
  const shades = SHADES.get(colour) ?? SHADES.get("white");
  if (isPale(tile)) return shades.onPale;
  return colour === "black" && tile && tile.colour !== "black" ? OUTLINE : shades.onDark;
}

/** Writes in a cell's units from `left`. Glyphs are placed one by one, so that columns line up. */
export function drawText(ctx, glyphs, left, colourAt) {
  Object.assign(ctx, { font: `700 78px ${FONT}`, textAlign: "center", textBaseline: "middle" });
  for (const { glyph, start, cells } of glyphs) {
    ctx.fillStyle = colourAt(start);
    ctx.fillText(glyph, left + (start + cells / 2) * 100, 4, cells * 100);
  }
}

function drawCentred(ctx, { glyphs, cells }, colour, scale) {
  ctx.scale(scale, scale);
  drawText(ctx, glyphs, -50 * cells, () => colour);
}

/** A tile with text stands apart from its neighbours, as a card or a letter does. */
function drawFace(ctx, tile) {
  box(ctx, tileColour(tile), -46, -47, 92, 88, 14);
  ctx.translate(0, -3);
  drawCentred(ctx, tile, colourOver(tile, "white"), 0.85);
}

/** Plain neighbours of one colour make one shape, such as a wall or a floor. */
export function drawTiles(ctx, grid, { left, top, size }) {
  const [radius, edge] = [size * 0.2, Math.round(size * 0.06)];
  const isLike = (tile, x, y) => grid[y]?.[x]?.colour === tile.colour;
  function drawTile(tile, x, y) {
    const [x0, y0] = [Math.round(left + x * size), Math.round(top + y * size)];
    const width = Math.round(left + (x + 1) * size) - x0;
    const height = Math.round(top + (y + 1) * size) - y0;
    const corners = [-1, 1, 1, -1].map((across, index) =>
      grid[y][x + across] || grid[y + (index < 2 ? -1 : 1)]?.[x] ? 0 : radius,
    );
    const fill = (colour) => box(ctx, colour, x0, y0, width, height, corners);
    fill(tileColour(tile));
    if (tile.text.trim()) {
      fill("#0d0f1e70");
      return at(ctx, x0 + width / 2, y0 + height / 2, size, () => drawFace(ctx, tile));
    }
    if (!isPale(tile) && (x + y) % 2) fill("#00000012");
    if (edge && !isLike(tile, x, y + 1)) {
      ctx.save();
      ctx.clip(); // To the shape that was just filled.
      box(ctx, "#00000038", x0, y0 + height - edge, width, edge);
      ctx.restore();
    }
  }
  for (const [y, row] of grid.entries()) {
    for (const [x, tile] of row.entries()) if (tile) drawTile(tile, x, y);
  }
}

/** A sprite that is nobody's figure: a round piece, with its text on it. */
export function drawPiece(ctx, sprite) {
  const isBlack = sprite.colour === "black";
  oval(ctx, "#00000048", 0, 7, 42);
  oval(ctx, isBlack ? colourOver(null, "black") : OUTLINE, 0, 0, 42);
  oval(ctx, isBlack ? OUTLINE : colourOver(null, sprite.colour), 0, 0, 38);
  drawCentred(ctx, sprite, isBlack ? "#ffffff" : OUTLINE, sprite.cells < 1 ? 0.75 : 0.6);
}
