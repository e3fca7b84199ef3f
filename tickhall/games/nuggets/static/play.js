// Plays Nuggets with the messages that a UDP player gets, so the page sees no more than they do.

import { getGame, hasEnded, poll } from "../../lib/api.js";
import { el, patch } from "../../lib/dom.js";
import { invitationOf } from "../../lib/invitations.js";
import { playerName } from "../../lib/storage.js";
import { capital, number } from "../../lib/words.js";
import { copyable, linkTo } from "../../parts/copying.js";
import { kindIcon } from "../../parts/icons.js";
import { keysInPlace, legend, stat } from "../../play/pad.js";
import { Seat } from "../../play/seat.js";
import { Explored } from "./explored.js";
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

export default function play(panel, game, signal) {
  const explored = new Explored(signal);
  const [stats, statusLine] = [el("div.stats"), el("p.status-line")];
  const invitation = el("div.stack.invitation");
  let [id, purse, players] = [null, 0, []];

  const hear = {
    GAME(rest) {
      id = rest;
    },
    OK(letter) {
      panel.me = letter;
      explored.recall(id, letter);
    },
    GOLD(rest) {
      const [, mine, left] = rest.split(" ").map(Number);
      purse = mine;
      patch(
        stats,
        stat("Purse", kindIcon("nuggets"), number(purse)),
        stat("Gold left", number(left)),
      );
      showScores();
    },
    DISPLAY(text) {
      const frame = explored.read(text, panel.me);
      const arrives = !seat.isHeld;
      if (arrives) sit(frame.terrain);
      for (const player of frame.players) if (player.id === panel.me) player.score = purse;
      panel.viewport.show(frame, arrives ? 0 : STEP_MS);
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
    panel,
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
    panel.name("nuggets", id);
    panel.setScenery({ kind: "nuggets", terrain });
    panel.say(null);
    refreshScores();
  }

  function showScores() {
    panel.showScores(players.map((one) => (one.id === panel.me ? { ...one, score: purse } : one)));
  }

  // The protocol has no scores until the end, so they come from the API.
  const refreshScores = poll({
    ms: 1000,
    signal,
    load: async () => (seat.isHeld ? getGame(id) : null),
    fail() {},
    show(shown) {
      if (!shown || hasEnded(shown) || !seat.isHeld) return;
      panel.showStatus(shown.state, {});
      players = shown.players;
      showScores();
      panel.sayState(shown.state);
      const [, host, port] = shown.endpoints.udp?.match(/^\[?(.*?)\]?:(\d+)$/) ?? [];
      const flag = invitationOf(id) ? ` --invitation ${invitationOf(id)}` : "";
      patch(
        invitation,
        copyable("Invite friends", linkTo(`#/play/nuggets/${id}`)),
        port && copyable("Or from a terminal", `tickhall play nuggets ${host} ${port} NAME${flag}`),
      );
    },
  });

  const send = (key) => seat.send(`KEY ${key}`);
  const [directions, run] = startWalking({ send, explored, viewport: panel.viewport, signal });
  panel.under.append(statusLine, el("div.pad", directions, stats, run));
  panel.aside.append(
    legend(
      [
        ["←", "↑", "↓", "→"],
        ["Move, or ", keysInPlace("WASD")],
      ],
      [[..."QEZC"].map(keysInPlace), "Move diagonally"],
      [["Shift"], "Run"],
    ),
    el("p.hint", "Find the gold before the others do. Click or tap a spot to walk there."),
    invitation,
  );
}
