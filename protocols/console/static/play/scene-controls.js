// A scene's controls, as keys and as buttons.

import { el, patch } from "../lib/dom.js";
import { isForThePage, latinKey } from "../lib/keys.js";
import { padButton } from "./pad.js";

const FIRST_REPEAT_MS = 250;
const REPEAT_MS = 100;
const ARROWS = ["up", "left", "down", "right"];
// By the names that scenes use: the browser's name for the key, and what is printed on it.
const NAMED_KEYS = new Map([
  ["up", ["ArrowUp", "↑"]],
  ["left", ["ArrowLeft", "←"]],
  ["down", ["ArrowDown", "↓"]],
  ["right", ["ArrowRight", "→"]],
  ["space", [" ", "Space"]],
  ["enter", ["Enter", "Enter"]],
]);

const browserKey = (key) => NAMED_KEYS.get(key)?.[0] ?? key;
const keyCap = (key) => NAMED_KEYS.get(key)?.[1] ?? ([...key].length === 1 ? key : null);

export class SceneControls {
  node = el("div.scene-controls", { role: "group", "aria-label": "Controls" });
  #controls = [];
  #isEnabled = false;
  #keysSeen = new Set();
  #tick = null;
  #held = new Map(); // Controls' ids, by the key or pointer that holds them. The last repeats.
  #sentAt = null;
  #timer = 0;
  #options;

  /** `send(action)` makes a move. If `isRealTime`, any held control repeats, not only an arrow. */
  constructor(options) {
    const { signal } = options;
    this.#options = options;
    // While capturing, so that a control's key wins over the page's own shortcuts.
    addEventListener("keydown", (event) => this.#onKeyDown(event), { signal, capture: true });
    addEventListener("keyup", ({ code }) => this.#held.delete(code), { signal });
    // A button that is taken away or disabled under a finger is not told when that lifts.
    addEventListener("pointerup", ({ pointerId }) => this.#held.delete(pointerId), { signal });
    addEventListener("blur", () => this.#held.clear(), { signal });
    signal.addEventListener("abort", () => this.#held.clear());
  }

  show(controls, tick, isEnabled) {
    [this.#controls, this.#tick, this.#isEnabled] = [controls, tick, isEnabled];
    for (const { key } of controls) this.#keysSeen.add(key);
    const hasSeen = (...keys) => keys.some((key) => this.#keysSeen.has(key));
    const hasCross = hasSeen("up", "down") && hasSeen("left", "right");
    const inCross = ({ id, key }) => hasCross && ARROWS.includes(key) && id === `${key} 1`;
    const buttons = (some) => some.map((control) => this.#button(control));
    patch(
      this.node,
      hasCross && el("div.cross", { "data-key": "cross" }, buttons(controls.filter(inCross))),
      buttons(controls.filter((control) => !inCross(control))),
    );
  }

  disable() {
    this.#held.clear();
    this.show(this.#controls, this.#tick, false);
  }

  #repeats(key) {
    return this.#options.isRealTime || ARROWS.includes(key);
  }

  #button(control) {
    const { id, key, label } = control;
    const attributes = { class: "button", "data-key": id, disabled: !this.#isEnabled };
    const content = [
      keyCap(key) && el("kbd", { "aria-hidden": "true" }, keyCap(key)),
      el("bdi", label),
    ];
    const press = ({ pointerId }) => this.#press(control, pointerId);
    // A move that cannot be taken back waits for a whole click, so that scrolling does not make it.
    if (!this.#repeats(key)) return el("button", { ...attributes, onclick: press }, content);
    const release = ({ pointerId }) => this.#held.delete(pointerId);
    const manner = { "data-repeats": true, "data-slides": ARROWS.includes(key) };
    return padButton({ ...attributes, ...manner }, press, release, content);
  }

  #onKeyDown(event) {
    if (!isForThePage(event)) return;
    // A key stays the game's between turns, or a late press would scroll or fill the screen.
    const named = (pressed) => [...this.#keysSeen].find((key) => browserKey(key) === pressed);
    const key = named(event.key) ?? named(event.key.toLowerCase()) ?? named(latinKey(event));
    if (key === undefined) return;
    event.preventDefault();
    const control = this.#controls.find((one) => one.key === key);
    if (control && !event.repeat) this.#press(control, event.code);
  }

  #press(control, by) {
    if (!this.#isEnabled) return;
    this.#options.send(control.action);
    if (!this.#repeats(control.key)) return;
    this.#held.delete(by);
    this.#held.set(by, control.id);
    this.#sentAt = this.#tick;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#repeat(), FIRST_REPEAT_MS);
  }

  /** Once a tick at most, since moves that queued up would go on after the player has let go. */
  #repeat() {
    if (!this.#held.size) return;
    const offered = [...this.#held.values()].map((id) =>
      this.#controls.find((one) => one.id === id),
    );
    const control = offered.findLast(Boolean);
    if (control && this.#isEnabled && this.#sentAt !== this.#tick) {
      this.#sentAt = this.#tick;
      this.#options.send(control.action);
    }
    this.#timer = setTimeout(() => this.#repeat(), REPEAT_MS);
  }
}
