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

export function colourOf(seat) {
  const index = /^\d+$/.test(seat) ? Number(seat) - 1 : seat.charCodeAt(0) - 65;
  return COLOURS.at(index % COLOURS.length) ?? COLOURS[0];
}
