// Line icons on a 24 by 24 grid. Each stands beside a word, or in a control with a label.

import { svg } from "../lib/dom.js";
import { kindOf } from "../lib/kinds.js";

const PATHS = {
  play: "M7 4.5v15l12-7.5z",
  pause: "M8 5v14M16 5v14",
  back: "M6 5v14M18 6v12l-8-6z",
  forward: "M18 5v14M6 6v12l8-6z",
  eye: "M2 12q10-13 20 0q-10 13-20 0zM12 9.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 1 0 0-5",
  expand: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  friends: "M9 5a3 3 0 1 0 0 6a3 3 0 1 0 0-6M3 20q0-6 6-6t6 6M16 5q4 3 0 6M18 15q3 1 3 5",
  theme: "M12 3a9 9 0 1 0 0 18a9 9 0 1 0 0-18v18M12 8l6-2M12 13l8-3M12 18l8-3",
  arrow: "M12 19V5M6 11l6-6 6 6",
  left: "M19 12H5M11 6l-6 6 6 6",
  sound: "M3 9v6h4l5 4V5L7 9zM16 9q2 3 0 6M19 6q4 6 0 12",
  muted: "M3 9v6h4l5 4V5L7 9zM16 9l6 6M22 9l-6 6",
  plus: "M12 5v14M5 12h14",
  check: "M5 13l5 5L19 7",
  cross: "M6 6l12 12M18 6L6 18",
  warning: "M12 4L2 20h20zM12 10v4M12 17v.1",
  clock: "M12 3a9 9 0 1 0 0 18a9 9 0 1 0 0-18M12 7v5l3 2",
  flag: "M5 21V4h13l-3 4 3 4H5",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  trophy: "M7 4h10v5a5 5 0 0 1-10 0zM7 6H3q0 5 4 5M17 6h4q0 5-4 5M12 14v6M8 20h8",
  game: "M4 4h16v16H4zM8.5 8.5v.1M15.5 8.5v.1M12 12v.1M8.5 15.5v.1M15.5 15.5v.1",
};

export const icon = (name) => drawIcon(PATHS[name]);

export const kindIcon = (name) => drawIcon(kindOf(name).artwork.icon ?? PATHS.game);

function drawIcon(path) {
  const frame = { viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg.icon", frame, svg("path", { d: path }));
}
