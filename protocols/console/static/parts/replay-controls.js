// A replay's controls: play, pause, step, speed and the scrubber.

import { el, patch } from "../lib/dom.js";
import { isForThePage } from "../lib/keys.js";
import { icon } from "./icons.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];
const SHORTEST_WAIT_MS = 30;

export class ReplayControls {
  tick = 0;
  isPlaying = false;
  #timer = 0;
  #options;

  /** `onSeek(tick, ms)` shows a tick, over `ms`. Play goes on once it has resolved. */
  constructor(options) {
    this.#options = options;
    const button = (label, name, onclick) =>
      el("button.button", { "aria-label": label, title: label, onclick }, icon(name));
    this.toggle = el("button.button.primary", { onclick: () => this.play(!this.isPlaying) });
    this.scrubber = el("input", {
      type: "range",
      "aria-label": "Tick",
      max: options.lastTick,
      oninput: () => this.pauseAt(Number(this.scrubber.value), 0),
    });
    const choice = (speed) => el("option", { value: speed, selected: speed === 1 }, `${speed}×`);
    this.speed = el("select", { "aria-label": "Speed" }, SPEEDS.map(choice));
    this.node = el(
      "div.replay-controls",
      button("Step back", "back", () => this.#step(-1)),
      this.toggle,
      button("Step forward", "forward", () => this.#step(1)),
      this.scrubber,
      this.speed,
    );
    addEventListener("keydown", (event) => this.#onKey(event), { signal: options.signal });
    options.signal.addEventListener("abort", () => this.stop());
  }

  play(isPlaying) {
    if (!isPlaying) return this.pauseAt(this.tick, 0);
    this.#setPlaying(true);
    this.#playFrom(this.tick < this.#options.lastTick ? this.tick : 0, 0);
  }

  stop() {
    this.#setPlaying(false);
  }

  pauseAt(tick, ms) {
    this.stop();
    return this.#seek(tick, ms);
  }

  #step(ticks) {
    this.pauseAt(this.tick + ticks, ticks === 1 ? Math.min(200, this.#options.tickMs) : 0);
  }

  #setPlaying(isPlaying) {
    clearTimeout(this.#timer);
    this.isPlaying = isPlaying;
    this.toggle.ariaLabel = isPlaying ? "Pause" : "Play";
    patch(this.toggle, icon(isPlaying ? "pause" : "play"));
  }

  #seek(tick, ms) {
    this.tick = Math.min(Math.max(tick, 0), this.#options.lastTick);
    this.scrubber.value = this.tick;
    return this.#options.onSeek(this.tick, ms);
  }

  async #playFrom(tick, ms) {
    if (tick >= this.#options.lastTick) return this.pauseAt(tick, ms);
    await this.#seek(tick, ms);
    if (!this.isPlaying) return;
    const tickMs = this.#options.tickMs / Number(this.speed.value);
    const ticks = Math.ceil(SHORTEST_WAIT_MS / tickMs);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.#playFrom(this.tick + ticks, ticks * tickMs),
      ticks * tickMs,
    );
  }

  #onKey(event) {
    const stride = event.shiftKey ? 10 : 1;
    const act = {
      " ": () => this.play(!this.isPlaying),
      ArrowLeft: () => this.#step(-stride),
      ArrowRight: () => this.#step(stride),
    }[event.key];
    if (!act || !isForThePage(event)) return;
    event.preventDefault();
    act();
  }
}
