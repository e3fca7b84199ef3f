// How the console shows Dynablaster.

import { drawBomb, drawCrate, drawWall } from "../../boards/bomb-art.js";
import { BombBoard } from "../../boards/bomb-board.js";
import { drawFigure, standing } from "../../boards/figures.js";
import { drawPosterFloor } from "../../parts/posters.js";

const LOOK = {
  floors: ["#2f8a63", "#2b815c"],
  wall: ["#4b5578", "#7f8bb3", "#a3aed1"],
  margin: 0.45,
  hasRim: true,
  hasBarriers: true,
  countdown: (ticks, tickMs) => Math.ceil((ticks * tickMs) / 1000),
};

export default {
  icon: "M11 7a7 7 0 1 0 0 14a7 7 0 1 0 0-14M15 8l3-3M21 5h1M18 2V1M7 14q0-3 3-4",
  board: (scenery) => new BombBoard(scenery, LOOK),
  poster(ctx, put) {
    drawPosterFloor(ctx, LOOK.floors);
    put(0, 0, 1, () => drawCrate(ctx));
    put(2, 2, 1, () => drawCrate(ctx));
    put(1, 2, 1, () => drawCrate(ctx));
    put(2, 0, 1, () => drawWall(ctx, LOOK.wall));
    put(1.8, 1.15, 1.2, () => drawBomb(ctx, "3", false, 0));
    put(0.6, 1.05, 1.5, () => drawFigure(ctx, "1", false, standing(1, 0)));
  },
  guide: ({ http, websocket }) => ({
    wire: "JSON over WebSocket",
    text: "Each message is a JSON object. Other commands are ACT_LEFT, ACT_UP and ACT_DOWN.",
    snippets: [
      ["Dynablaster's socket", `${websocket}/ws/dynablaster`],
      ["Send first", '{"command": "START"}'],
      ["Send to move", '{"command": "ACT_RIGHT"}'],
      ["Send to set a bomb", '{"command": "ACT_BOMB"}'],
      ["Dynablaster in a terminal", `tickhall play dynablaster ${http}`],
    ],
  }),
};
