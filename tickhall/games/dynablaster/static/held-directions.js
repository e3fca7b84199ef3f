// Turns held directions into one move a tick. The server keeps a spare move for the next tick, so
// sending more, or sending early, would carry the player a cell past where they let go.

const LEAD_MS = 90; // How long before a tick a held direction is sent.
const TAP_MS = 130; // A press shorter than this is one step.

export class HeldDirections {
  #held = new Map();
  #hasMoved = false;
  #timer = 0;
  #send;

  constructor(send) {
    this.#send = send;
  }

  press(direction) {
    if (this.#held.has(direction)) return;
    this.#held.set(direction, performance.now());
    this.#move(direction);
  }

  release(direction) {
    this.#held.delete(direction);
  }

  releaseAll() {
    this.#held.clear();
  }

  ticked(tickMs) {
    this.#hasMoved = false;
    clearTimeout(this.#timer);
    if (tickMs <= LEAD_MS) this.#repeat();
    else this.#timer = setTimeout(() => this.#repeat(), tickMs - LEAD_MS);
  }

  #repeat() {
    const [direction, since] = [...this.#held].at(-1) ?? [];
    if (!this.#hasMoved && performance.now() - since >= TAP_MS) this.#move(direction);
  }

  #move(direction) {
    this.#hasMoved = true;
    this.#send(direction);
  }
}
