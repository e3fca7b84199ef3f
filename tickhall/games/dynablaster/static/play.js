// Plays Dynablaster. Commands go down the game's own socket. The picture comes from its watch
// frames, which also have the names, fuses and countdowns.

import { getGame } from "../../lib/api.js";
import { el, patch } from "../../lib/dom.js";
import { isForThePage } from "../../lib/keys.js";
import { playCue } from "../../lib/sound.js";
import { playerName } from "../../lib/storage.js";
import { reconnecting, watchGame } from "../../lib/watching.js";
import { number } from "../../lib/words.js";
import { copyable, linkTo } from "../../parts/copying.js";
import { icon, kindIcon } from "../../parts/icons.js";
import { causeOfDeath } from "../../parts/kills.js";
import { secondsUntilBack } from "../../parts/scores.js";
import { directionPad, keysInPlace, legend, padButton, stat } from "../../play/pad.js";
import { Seat } from "../../play/seat.js";
import { HeldDirections } from "./held-directions.js";

const MOVES = [
  { name: "UP", step: [0, -1], keys: ["ArrowUp", "KeyW", "KeyK"] },
  { name: "LEFT", step: [-1, 0], keys: ["ArrowLeft", "KeyA", "KeyH"] },
  { name: "RIGHT", step: [1, 0], keys: ["ArrowRight", "KeyD", "KeyL"] },
  { name: "DOWN", step: [0, 1], keys: ["ArrowDown", "KeyS", "KeyJ"] },
];

const command = (name) => JSON.stringify({ command: name });

export default function play(panel, game, signal) {
  const stats = el("div.stats");
  let [picture, latest] = [null, null];
  const invitation = el("div.invitation");
  signal.addEventListener("abort", () => picture?.abort());

  const seat = new Seat({
    kind: "dynablaster",
    game,
    panel,
    signal,
    query: { name: playerName() },
    greeting: command("START"),
    farewell: command("QUIT"),
    onOver() {
      picture?.abort();
      invitation.remove();
    },
    onMessage(text) {
      const { error, gameId, playerId } = JSON.parse(text);
      if (error && !seat.isHeld) seat.refused(error);
      else if (gameId && !seat.isHeld) sit(gameId, playerId);
    },
  });
  const held = new HeldDirections((move) => seat.send(command(`ACT_${move}`)), isOpen);
  const bomb = () => seat.send(command("ACT_BOMB"));

  async function sit(id, me) {
    seat.granted(id);
    panel.me = me;
    panel.name("dynablaster", id);
    picture?.abort();
    picture = new AbortController();
    watchGame(id, picture.signal, {
      onScenery: (scenery) => panel.setScenery(scenery),
      onFrame,
      asPlayer: true,
      onTrouble: (why) => seat.isHeld && panel.say(reconnecting(why)),
    });
    const shown = await getGame(id).catch(() => null);
    patch(
      invitation,
      shown?.endpoints.websocket
        ? copyable("Invite up to three friends", linkTo(`#/play/dynablaster/${id}`))
        : el(
            "a.button",
            { href: "#/play/dynablaster/new" },
            icon("friends"),
            "Start a game with friends",
          ),
    );
  }

  function isOpen(direction, after) {
    const here = latest?.players.find((player) => player.id === panel.me)?.cell;
    if (here === undefined) return true;
    const from = (after && cellBeside(here, after, latest, panel.scenery)) ?? here;
    return cellBeside(from, direction, latest, panel.scenery) !== null;
  }

  function onFrame(frame) {
    if (latest) playChanges(latest, frame);
    latest = frame;
    const me = frame.players.find((player) => player.id === panel.me);
    panel.show(frame);
    if (!me || !seat.isHeld) return;
    held.ticked(panel.scenery.tick_ms);
    patch(
      stats,
      stat("Score", number(me.score)),
      stat("Bombs in hand", kindIcon("dynablaster"), me.bombs),
    );
    if (!me.dead || frame.state !== "running") return panel.sayState(frame.state);
    const seconds = secondsUntilBack(me, panel.scenery);
    panel.say({
      title: seconds ? `Back in ${seconds}` : "Waiting for a safe corner",
      text: causeOfDeath(frame, panel.me),
      light: true,
    });
  }

  listenToKeys(held, bomb, signal);
  const nameOf = ([x, y]) => MOVES.find(({ step }) => step[0] === x && step[1] === y).name;
  const directions = directionPad(
    MOVES.map((move) => move.step),
    (step) => held.press(nameOf(step)),
    (step) => held.release(nameOf(step)),
  );
  const trigger = padButton({ class: "action" }, bomb, null, kindIcon("dynablaster"), "Bomb");
  panel.under.append(el("div.pad", directions, stats, trigger));
  panel.aside.append(
    legend(
      [
        ["←", "↑", "↓", "→"],
        ["Move, or ", keysInPlace("WASD")],
      ],
      [["Space"], "Set a bomb, then run"],
    ),
    el(
      "p.hint",
      "Blast crates to dig a path, and catch the others in your fire. Walls give cover.",
    ),
    invitation,
  );
}

/** Where a step leads, or null if something is in the way. */
function cellBeside(cell, direction, { barriers = [], bombs = [] }, { terrain }) {
  const [across, down] = MOVES.find(({ name }) => name === direction).step;
  const stride = terrain[0].length + 1;
  const next = cell + across + down * stride;
  const isFloor = terrain[Math.floor(next / stride)]?.[next % stride] === " ";
  return isFloor && !barriers.includes(next) && !bombs.some(([at]) => at === next) ? next : null;
}

function playChanges(before, now) {
  const bombCells = ({ bombs = [] }) => bombs.map(([cell]) => cell);
  if (bombCells(now).some((cell) => !bombCells(before).includes(cell))) playCue("bomb");
  if (now.fire?.some((cell) => !before.fire?.includes(cell))) playCue("blast");
}

function listenToKeys(held, bomb, signal) {
  const moveOf = (event) => MOVES.find((move) => move.keys.includes(event.code))?.name;
  function onKeyDown(event) {
    const move = moveOf(event);
    if (!isForThePage(event) || !(move || event.key === " ")) return;
    event.preventDefault();
    if (move) held.press(move);
    else if (!event.repeat) bomb();
  }
  addEventListener("keydown", onKeyDown, { signal });
  addEventListener("keyup", (event) => held.release(moveOf(event)), { signal });
  addEventListener("blur", () => held.releaseAll(), { signal });
}
