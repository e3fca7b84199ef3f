// Reads a plug-in's scene. Nothing has checked its author's values, so odd ones are mended or
// left out here, and the rest of the console can trust what it gets.

const LARGEST_CELLS = 1000; // Each way. What lies beyond is left out, as in the terminal.
const CELL_CHARACTERS = 2;
const WIDE = /\p{Emoji_Presentation}|\ufe0f|[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/u;
const segmenter = new Intl.Segmenter();

const isObject = (value) => typeof value === "object" && value !== null;
const listOf = (value) => (Array.isArray(value) ? value : []);
const textOf = (value) => (isObject(value) ? JSON.stringify(value) : `${value ?? ""}`);
const isInRange = (value) => typeof value === "number" && value >= 0 && value < LARGEST_CELLS;
const placed = (things) => listOf(things).filter((one) => isInRange(one?.x) && isInRange(one?.y));

/** Splits text as a terminal does: a character takes half a cell, and an emoji a whole one. */
function layOut(value, mostCharacters) {
  const glyphs = [];
  let end = 0;
  for (const { segment: glyph } of segmenter.segment(textOf(value).replace(/\p{Cc}/gu, " "))) {
    const width = WIDE.test(glyph) ? 2 : 1;
    if (end + width > mostCharacters) break;
    glyphs.push({ glyph, start: end / CELL_CHARACTERS, cells: width / CELL_CHARACTERS });
    end += width;
  }
  return { glyphs, text: glyphs.map((one) => one.glyph).join(""), cells: end / CELL_CHARACTERS };
}

/** What is drawn. In `grid`, each cell is its tile or undefined. */
export function readPicture(scene) {
  const tiles = new Map(
    Object.entries(scene?.tiles ?? {})
      .filter(([, tile]) => isObject(tile))
      .map(([sign, { colour, text }]) => [sign, { colour, ...layOut(text, CELL_CHARACTERS) }]),
  );
  const grid = listOf(scene?.rows)
    .slice(0, LARGEST_CELLS)
    .map((row) => (typeof row === "string" ? [...row] : listOf(row)))
    .map((signs) => signs.slice(0, LARGEST_CELLS).map((sign) => tiles.get(sign)));
  const sprites = placed(scene?.sprites).map(({ x, y, colour, seat, text }) => ({
    ...{ x, y, colour, seat: textOf(seat) },
    ...layOut(text, CELL_CHARACTERS),
  }));
  const labels = placed(scene?.labels).map(({ x, y, colour, text }) => ({
    ...{ x, y, colour },
    ...layOut(text, (LARGEST_CELLS - x) * CELL_CHARACTERS),
  }));
  let [columns, rows] = [Math.max(0, ...grid.map((row) => row.length)), grid.length];
  for (const { x, y, cells } of [...sprites, ...labels]) {
    columns = Math.max(columns, x + Math.max(1, cells));
    rows = Math.max(rows, y + 1);
  }
  const gridKey = JSON.stringify([scene?.rows, scene?.tiles]);
  return { grid, gridKey, sprites, labels, columns, rows };
}

export const readStatus = (scene) => textOf(scene?.status);

/** Each gets an `id`, since two may have the same key. */
export function readControls(scene) {
  const uses = new Map();
  return listOf(scene?.controls)
    .filter(isObject)
    .map((control) => {
      const key = control.key === " " ? "space" : textOf(control.key);
      uses.set(key, (uses.get(key) ?? 0) + 1);
      const [id, label] = [`${key} ${uses.get(key)}`, textOf(control.label) || key];
      return { id, key, label, action: control.action ?? null };
    });
}
