// Turns keys, the pad and taps on the map into Nuggets' move keys, at a walking pace.

import { el } from "../../lib/dom.js";
import { isForThePage, keyInPlace } from "../../lib/keys.js";
import { directionPad } from "../../play/pad.js";
import { STEP_KEYS, STEPS } from "./explored.js";

const STEP_MS = 100;
const FIRST_REPEAT_MS = 220;
const MOST_BLOCKED_STEPS = 10;
const ALIASES = { ArrowLeft: "h", ArrowDown: "j", ArrowUp: "k", ArrowRight: "l" };
Object.assign(ALIASES, { a: "h", s: "j", w: "k", d: "l", q: "y", e: "u", z: "b", c: "n" });

/** Letters go by their place, so that they make the same shape on every layout. */
function stepOf(event) {
  const key = keyInPlace(event) ?? event.key;
  return STEPS.find((step) => STEP_KEYS.get(`${step}`) === (ALIASES[key] ?? key));
}

/** Returns the pad's two halves. */
export function startWalking({ send, explored, viewport, signal }) {
  const held = new Map(); // Steps, by the key or the part of the pad that holds them.
  let [timer, runs, isShifted] = [0, false, false];
  const stop = () => clearTimeout(timer);
  signal.addEventListener("abort", stop);

  function take(step) {
    const key = STEP_KEYS.get(`${step}`);
    send(runs || isShifted ? key.toUpperCase() : key);
  }

  /** Two held directions make a diagonal. Against a wall, whichever is open goes on. */
  function repeat() {
    const steps = [...held.values()].reverse();
    if (!steps.length) return;
    const both = [0, 1].map((axis) => Math.sign(steps[0][axis] + (steps[1]?.[axis] ?? 0)));
    const isOpen = (step) => STEP_KEYS.has(`${step}`) && explored.isOpen(step);
    take([both, ...steps].find(isOpen) ?? steps[0]);
    timer = setTimeout(repeat, STEP_MS);
  }

  function press(by, step) {
    stop();
    held.set(by, step);
    take(step);
    timer = setTimeout(repeat, held.size > 1 ? STEP_MS : FIRST_REPEAT_MS);
  }

  function onKeyDown(event) {
    const step = stepOf(event);
    isShifted = event.shiftKey;
    if (!isForThePage(event) || !step) return;
    event.preventDefault();
    if (!event.repeat) press(event.code, step);
  }
  function onKeyUp({ code, shiftKey }) {
    isShifted = shiftKey;
    held.delete(code);
  }
  addEventListener("keydown", onKeyDown, { signal });
  addEventListener("keyup", onKeyUp, { signal });
  addEventListener("blur", () => held.clear(), { signal });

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

  function toggleRunning({ currentTarget }) {
    runs = !runs;
    currentTarget.ariaPressed = `${runs}`;
    currentTarget.textContent = runs ? "Run: on" : "Run: off";
  }
  const run = el("button.action", { "aria-pressed": "false", onclick: toggleRunning }, "Run: off");
  const pad = directionPad(
    STEPS,
    (step) => press(step, step),
    (step) => held.delete(step),
  );
  return [pad, run];
}
