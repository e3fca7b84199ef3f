// A replay's frames. They come in reels, so a long game is neither waited for nor held whole.

import { get } from "./api.js";

const REEL_TICKS = 2000; // As in protocols/console/replays.py.
const REELS_KEPT = 4;
const AHEAD_TICKS = 400;

export class Film {
  scenery = null;
  #reels = new Map();

  constructor(game) {
    this.game = game;
  }

  /** The frame at a tick. Undefined until `load` has it, and null for play that was never saved. */
  frameAt(tick) {
    const frames = this.#reels.get(Math.floor(tick / REEL_TICKS))?.frames;
    return frames && (frames.get(tick) ?? null);
  }

  load(tick) {
    const number = Math.floor(tick / REEL_TICKS);
    if (!this.#reels.has(number)) {
      if (this.#reels.size >= REELS_KEPT) this.#reels.delete(this.#reels.keys().next().value);
      const reel = {};
      this.#reels.set(number, reel);
      reel.loaded = this.#fetch(number, reel);
    }
    return this.#reels.get(number).loaded;
  }

  loadAhead(tick) {
    this.load(Math.min(tick + AHEAD_TICKS, this.game.tick)).catch(() => {}); // Told when needed.
  }

  /** Forgets the reels that failed, so that they are asked for again. */
  retry() {
    for (const [number, reel] of this.#reels) if (!reel.frames) this.#reels.delete(number);
  }

  async #fetch(number, reel) {
    const { scenery, frames } = await get(`console/replays/${this.game.id}/${number}`);
    this.scenery = scenery;
    reel.frames = new Map(frames.map((frame) => [frame.tick, frame]));
  }
}
