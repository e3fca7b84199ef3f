// A replay's frames. They come in segments, so a long game is neither waited for nor held whole.

import { call, get } from "./api.js";

const SEGMENT_TICKS = 2000; // As in protocols/console/replays.py.
const SEGMENTS_KEPT = 4;
const AHEAD_TICKS = 400;

export class ReplayFrames {
  scenery = null;
  #segments = new Map();

  /** For a `file`, the `game` is not known until the first segment has come. */
  constructor(game, file = null) {
    this.game = game;
    this.file = file;
  }

  /** The frame at a tick. Undefined until `load` has it, and null for play that was never saved. */
  frameAt(tick) {
    const frames = this.#segments.get(Math.floor(tick / SEGMENT_TICKS))?.frames;
    return frames && (frames.get(tick) ?? null);
  }

  load(tick) {
    const number = Math.floor(tick / SEGMENT_TICKS);
    if (!this.#segments.has(number)) {
      if (this.#segments.size >= SEGMENTS_KEPT)
        this.#segments.delete(this.#segments.keys().next().value);
      const segment = {};
      this.#segments.set(number, segment);
      segment.loaded = this.#fetch(number, segment);
    }
    return this.#segments.get(number).loaded;
  }

  loadAhead(tick) {
    this.load(Math.min(tick + AHEAD_TICKS, this.game.tick)).catch(() => {}); // Told when needed.
  }

  /** Forgets the segments that failed, so that they are asked for again. */
  retry() {
    for (const [number, segment] of this.#segments)
      if (!segment.frames) this.#segments.delete(number);
  }

  async #fetch(number, segment) {
    const { scenery, frames, game } = await (this.file
      ? call("POST", `console/replay-file/${number}`, { upload: this.file })
      : get(`console/replays/${this.game.id}/${number}`));
    this.game ??= game;
    this.scenery = scenery;
    segment.frames = new Map(frames.map((frame) => [frame.tick, frame]));
  }
}
