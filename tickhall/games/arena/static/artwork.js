// How the console shows the arena.

import { drawFire } from "../../boards/bomb-art.js";
import { BombBoard } from "../../boards/bomb-board.js";
import { drawFigure, standing } from "../../boards/figures.js";
import { POSTER_CELL as CELL, drawPosterFloor } from "../../parts/posters.js";

const LOOK = {
  floors: ["#232850", "#1f2448"],
  wall: ["#323a80", "#4f59b8", "#7681e0"],
  margin: 0.2,
  allAreBots: true,
  countdown: (ticks) => ticks,
};

export default {
  icon: "M5 8h14v12H5zM12 8V4M9 13v1M15 13v1M2 13v3M22 13v3M10 17h4",
  board: (scenery) => new BombBoard(scenery, LOOK),
  links: [
    { href: "#/enter", label: "Enter a bot", icon: "plus" },
    { href: "#/ladder", label: "Ladder" },
  ],
  poster(ctx, put) {
    drawPosterFloor(ctx, LOOK.floors);
    const touches = [
      { x: 2.5 * CELL, y: 0 },
      { x: 0.5 * CELL, y: 2.5 * CELL },
    ];
    drawFire(ctx, [{ x: 2.5 * CELL, y: 2.5 * CELL, heat: 1, touches }], CELL, 0);
    put(0.55, 0.7, 1.5, () => drawFigure(ctx, "C", true, standing(1, 1)));
  },
  guide: ({ http }) => ({
    wire: "We post to your bot",
    text: "Each tick your HTTP server gets the board as JSON. Answer L, R, U, D or a bomb's countdown.",
    snippets: [
      ["No bot yet? Run ours", "tickhall bot"],
      ["Check your bot", "tickhall check-bot YOUR_BOT_URL"],
      [
        "Start a match (admin)",
        `tickhall games create arena --url ${http} --bot YOUR_BOT_URL --bot builtin`,
      ],
    ],
  }),
};
