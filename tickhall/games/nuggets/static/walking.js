// Turns keys, the pad and taps on the map into Nuggets' move keys, at a walking pace.

import { el } from "../../lib/dom.js";
import { isForThePage } from "../../lib/keys.js";
import { directionPad } from "../../play/pad.js";
import { STEP_KEYS, STEPS } from "./explored.js";

const STEP_MS = 100;
const FIRST_REPEAT_MS = 220;
const MOST_BLOCKED_STEPS = 10;
const ALIASES = { ArrowLeft: "h", ArrowDown: "j", ArrowUp: "k", ArrowRight: "l" };
Object.assign(ALIASES, { a: "h", s: "j", w: "k", d: "l", q: "y", e: "u", z: "b", c: "n" });

/** Returns the pad's two halves. */
export function startWalking({ send, explored, viewport, signal }) {
  let timer = 0;
  let runs = false;
  const stop = () => clearTimeout(timer);
  signal.addEventListener("abort", stop);

  function repeat(key, waitMs) {
    stop();
    send(key);
    timer = setTimeout(() => repeat(key, STEP_MS), waitMs);
  }

  function onKeyDown(event) {
    const key = ALIASES[event.key] ?? ALIASES[event.key.toLowerCase()] ?? event.key.toLowerCase();
    if (!isForThePage(event) || ![...STEP_KEYS.values()].includes(key)) return;
    event.preventDefault();
    stop();
    send(event.shiftKey ? key.toUpperCase() : key);
  }
  addEventListener("keydown", onKeyDown, { signal });

  viewport.canvas.onclick = ({ offsetX, offsetY }) => {
    if (!explored.here) return;
    const goal = viewport.board.spotAt(offsetX * devicePixelRatio, offsetY * devicePixelRatio);
    let [sentFrom, waited] = [null, 0];
    stop();
    // One step at a time, each after the last has been seen, so a slow network cannot overshoot.
    (function walk() {
      const step = explored.stepTowards(goal);
      waited = sentFrom === `${explored.here}` ? waited + 1 : 0;
      if (!step || waited > MOST_BLOCKED_STEPS) return;
      if (!waited) send(STEP_KEYS.get(`${step}`));
      sentFrom = `${explored.here}`;
      timer = setTimeout(walk, STEP_MS);
    })();
  };

  function press(step) {
    const key = STEP_KEYS.get(`${step}`);
    repeat(runs ? key.toUpperCase() : key, FIRST_REPEAT_MS);
  }
  function toggleRunning({ currentTarget }) {
    runs = !runs;
    currentTarget.ariaPressed = `${runs}`;
    currentTarget.textContent = runs ? "Run: on" : "Run: off";
  }
  const run = el("button.action", { "aria-pressed": "false", onclick: toggleRunning }, "Run: off");
  return [directionPad(STEPS, press, stop), run];
}
