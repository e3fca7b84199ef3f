// Plays Nuggets with the messages that a UDP player gets, so the page sees no more than they do.

import { getGame, hasEnded, poll } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { playerName } from "../lib/memory.js";
import { capital, number } from "../lib/words.js";
import { copyable, linkTo } from "../parts/copying.js";
import { icon } from "../parts/icons.js";
import { Explored } from "./explored.js";
import { gauge, legend } from "./pad.js";
import { Seat } from "./seat.js";
import { startWalking } from "./walking.js";

const OPPONENTS = 2;
const STEP_MS = 110;

/** The protocol takes ASCII, and reads `#` as the start of a comment. */
function wireName() {
  return playerName()
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/[^ -~]|#/gu, "_");
}

export function playNuggets(theatre, game, signal) {
  const explored = new Explored();
  const [gauges, invitation, statusLine] = [el("div.gauges"), el("div.stack"), el("p.status-line")];
  let [id, purse, players] = [null, 0, []];

  const hear = {
    GAME(rest) {
      id = rest;
    },
    OK(letter) {
      theatre.me = letter;
    },
    GOLD(rest) {
      const [, mine, left] = rest.split(" ").map(Number);
      purse = mine;
      patch(
        gauges,
        gauge("Purse", icon("nuggets"), number(purse)),
        gauge("Gold left", number(left)),
      );
      showScores();
    },
    DISPLAY(text) {
      const frame = explored.read(text, theatre.me);
      const arrives = !seat.isHeld;
      if (arrives) sit(frame.terrain);
      for (const player of frame.players) if (player.id === theatre.me) player.score = purse;
      theatre.stage.show(frame, arrives ? 0 : STEP_MS);
      patch(statusLine, explored.status);
    },
    NO(why) {
      if (!seat.isHeld) seat.refused(why || "the game is full");
      else if (!why.includes("paused")) patch(statusLine, capital(why));
    },
    ERROR: (why) => hear.NO(why),
  };

  const seat = new Seat({
    kind: "nuggets",
    game,
    theatre,
    signal,
    query: { tell: "game", ...(game === "new" && { bots: OPPONENTS }) },
    greeting: `PLAY ${wireName()}`,
    farewell: "KEY Q",
    onMessage(text) {
      const [, word, rest] = text.match(/^(\S*)\s?(.*)$/s);
      hear[word]?.(rest);
    },
  });

  function sit(terrain) {
    seat.granted(id);
    theatre.name("nuggets", id);
    theatre.setScenery({ kind: "nuggets", terrain });
    theatre.say(null);
    refreshScores();
  }

  function showScores() {
    theatre.showScores(
      players.map((one) => (one.id === theatre.me ? { ...one, score: purse } : one)),
    );
  }

  // The protocol has no scores until the end, so they come from the API.
  const refreshScores = poll({
    ms: 1000,
    signal,
    load: async () => (seat.isHeld ? getGame(id) : null),
    fail() {},
    show(shown) {
      if (!shown || hasEnded(shown) || !seat.isHeld) return;
      theatre.showStatus(shown.state, {});
      players = shown.players;
      showScores();
      theatre.sayState(shown.state);
      const [, host, port] = shown.endpoints.udp?.match(/^\[?(.*?)\]?:(\d+)$/) ?? [];
      patch(
        invitation,
        copyable("Invite friends", linkTo(`#/play/nuggets/${id}`)),
        port && copyable("Or from a terminal", `tickhall play nuggets ${host} ${port} NAME`),
      );
    },
  });

  const send = (key) => seat.send(`KEY ${key}`);
  const [directions, run] = startWalking({ send, explored, stage: theatre.stage, signal });
  theatre.under.append(statusLine, el("div.pad", directions, gauges, run));
  theatre.aside.append(
    legend(
      [["←", "↑", "↓", "→"], "Move, or W A S D"],
      [["Q", "E", "Z", "C"], "Move diagonally"],
      [["Shift"], "Run"],
    ),
    el("p.hint", "Find the gold before the others do. Click or tap a spot to walk there."),
    invitation,
  );
}
