// Turns held directions into one move a tick. The server keeps a spare move for the next tick, so
// sending more, or sending early, would carry the player a cell past where they let go.

const LEAD_MS = 90; // How long before a tick a held direction is sent.
const TAP_MS = 130; // A press shorter than this is one step.

export class HeldDirections {
  #held = new Map();
  #sent = null; // The move for the coming tick.
  #timer = 0;
  #send;
  #isOpen;

  /** `isOpen(direction, after)` says whether a step can be taken, perhaps after another. */
  constructor(send, isOpen) {
    [this.#send, this.#isOpen] = [send, isOpen];
  }

  press(direction) {
    if (this.#held.has(direction)) return;
    this.#held.set(direction, performance.now());
    // A step into a wall would cost the direction already held its tick.
    if (this.#held.size === 1 || this.#isOpen(direction, this.#sent)) this.#move(direction);
  }

  release(direction) {
    this.#held.delete(direction);
  }

  releaseAll() {
    this.#held.clear();
  }

  ticked(tickMs) {
    this.#sent = null;
    clearTimeout(this.#timer);
    if (tickMs <= LEAD_MS) this.#repeat();
    else this.#timer = setTimeout(() => this.#repeat(), tickMs - LEAD_MS);
  }

  /** The newest direction that is open, so that a turn can be held before its gap comes. */
  #repeat() {
    const held = [...this.#held];
    const [direction, since] = held.findLast(([one]) => this.#isOpen(one)) ?? held.at(-1) ?? [];
    if (!this.#sent && performance.now() - since >= TAP_MS) this.#move(direction);
  }

  #move(direction) {
    this.#sent ??= direction;
    this.#send(direction);
  }
}
