// How the console shows Nuggets.

import { drawFigure, standing } from "../../boards/figures.js";
import { number } from "../../lib/words.js";
import { POSTER_CELL as CELL } from "../../parts/posters.js";
import { drawItem, drawTerrain } from "./mine-art.js";
import { MineBoard } from "./mine-board.js";

export default {
  icon: "M7 5h10l5 6-10 10L2 11zM2 11h20M9 11l3 10 3-10",
  board: (scenery) => new MineBoard(scenery),
  summary: ({ gold_left: left }) => left !== undefined && `${number(left)} gold left`,
  links: [
    { href: "#/play/nuggets/new", label: "Play", icon: "play" },
    { href: "#/play/nuggets", label: "Open game" },
  ],
  poster(ctx, put) {
    drawTerrain(ctx, ["---", "...", "..."], { left: 0, top: 0, wide: CELL, tall: CELL });
    put(1.85, 1.75, 1.25, () => drawItem(ctx, "*"));
    put(0.6, 1.15, 1.5, () => drawFigure(ctx, "B", false, standing(1, 1)));
  },
  guide({ udp_host: host, udp_port: port, cs50_port: cs50Port }) {
    const udp = (one) => (host.includes(":") ? `[${host}]:${one}` : `${host}:${one}`);
    return {
      wire: "Text over UDP",
      text: "Each message is one datagram. Read each DISPLAY. The keys are h, j, k, l, y, u, b and n.",
      snippets: [
        ["Nuggets' port", udp(port)],
        ["For clients of the cs50 dialect", udp(cs50Port)],
        ["Send first", "PLAY Ada"],
        ["Send to move", "KEY l"],
        ["Nuggets in a terminal", `tickhall play nuggets ${host} ${port} Ada`],
      ],
    };
  },
};
