// A seat's colour. Its letter or number is always drawn on it, so colour is never the only sign.

const COLOURS = [
  "#5cc8ff",
  "#ff7eb0",
  "#ffd84d",
  "#b79cff",
  "#8be36f",
  "#ffa25c",
  "#5fe8d3",
  "#e9ecf5",
];

export const OUTLINE = "#14162a";

function hash(text) {
  return [...text].reduce((sum, sign) => (sum * 31 + sign.codePointAt(0)) % 65_521, 0);
}

/** Seats such as A and B, or p1 and p2, take the colours in order. */
export function colourOf(seat) {
  const [number] = /\d+$/.exec(seat) ?? [];
  const index = number ? number - 1 : hash(`${seat}`) - hash("A");
  return COLOURS.at(index % COLOURS.length);
}

/** For a kind of game that brings no artwork. */
export const hueOf = (name) => (hash(name) * 47) % 360;
