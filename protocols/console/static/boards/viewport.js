// The canvas. It is sharp at any size, says in words what it shows, and rests when nothing moves.

import { el } from "../lib/dom.js";
import { kindOf } from "../lib/kinds.js";
import { EFFECT_MS } from "./motion.js";
import { SceneBoard } from "./scene-board.js";

const prefersStill = matchMedia("(prefers-reduced-motion: reduce)");

export class Viewport {
  canvas = el("canvas", { role: "img", "aria-label": "The board is loading." });
  node = el("div.viewport", { tabindex: -1 }, this.canvas);
  board = null;
  #hasFrame = false;
  #tick = null;
  #tickMs = 0;
  #tickedAt = 0;
  #restsAt = 0;
  #request = 0;

  constructor(signal) {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      this.canvas.width = Math.round(contentRect.width * devicePixelRatio);
      this.canvas.height = Math.round(contentRect.height * devicePixelRatio);
      this.#paint();
    });
    observer.observe(this.node);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  setScenery(scenery) {
    this.board = kindOf(scenery.kind).artwork.board?.(scenery) ?? new SceneBoard();
    this.#tickMs = scenery.tick_ms;
    this.#hasFrame = false;
    this.refit();
  }

  refit() {
    this.node.style.setProperty("--aspect", this.board.aspect ?? "");
    this.#paintSoon();
  }

  /** For a live game, whose ticks may come sooner than its settings say. */
  showLive(frame) {
    const now = performance.now();
    this.show(frame, this.#hasFrame ? Math.min(this.#tickMs, now - this.#tickedAt) : 0);
    if (frame.tick !== this.#tick) [this.#tick, this.#tickedAt] = [frame.tick, now];
  }

  /** `ms` is how long the change from the last frame should take: 0 for a jump. */
  show(frame, ms) {
    const now = performance.now();
    const moves = ms > 0 && !prefersStill.matches;
    this.board.show(frame, now, moves ? ms : 0);
    this.#hasFrame = true;
    this.#restsAt = Math.max(this.#restsAt, moves ? now + EFFECT_MS : 0);
    this.canvas.ariaLabel = this.board.describe();
    this.refit();
  }

  #paintSoon() {
    this.#request ||= requestAnimationFrame(() => {
      this.#request = 0;
      if (performance.now() < this.#restsAt) this.#paintSoon();
      this.#paint();
    });
  }

  #paint() {
    const { width, height } = this.canvas;
    if (!this.#hasFrame || !width || !height) return;
    const ctx = this.canvas.getContext("2d");
    ctx.clearRect(0, 0, width, height);
    this.board.paint(ctx, prefersStill.matches ? 0 : performance.now());
  }
}
