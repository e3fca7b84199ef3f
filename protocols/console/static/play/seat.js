// A seat in a game, kept through a reload, a dropped connection or a restart by a key of this tab's.

import { getGame, hasEnded } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { Socket } from "../lib/socket.js";
import { thisTab } from "../lib/storage.js";
import { reconnecting } from "../lib/watching.js";
import { capital, sentence } from "../lib/words.js";

const FINAL_CODES = [1000, 1008, 1011, 4001];
const MOST_RETRIES = 60;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Seat {
  /** True while the server is taking our moves. */
  isHeld = false;
  #isOver = false;
  #retries = 0;
  #options;
  #socket;
  #key;

  /** `game` is an id, "new", or nothing for the kind's usual game. */
  constructor(options) {
    const { kind, query, greeting, farewell, signal, onMessage } = options;
    this.#options = options;
    this.game = options.game;
    this.#key = thisTab.get(`seat.${this.game}`) ?? newKey();
    const wish = () => ({ ...query, seat: this.#key, ...(this.game && { game: this.game }) });
    this.#socket = new Socket({
      signal,
      farewell,
      onMessage,
      path: () => `ws/${kind}?${new URLSearchParams(wish())}`,
      onOpen: () => this.#socket.send(greeting),
      onClose: (event) => this.#closed(event),
    });
  }

  get #wasSeated() {
    return thisTab.get(`seat.${this.game}`) === this.#key;
  }

  send(text) {
    if (this.isHeld) this.#socket.send(text);
  }

  granted(game) {
    Object.assign(this, { game, isHeld: true });
    this.#retries = 0;
    thisTab.set(`seat.${game}`, this.#key);
    history.replaceState(null, "", `#/play/${this.#options.kind}/${game}`);
  }

  async refused(why) {
    const game = await this.#lookUp();
    // Between two processes, a game is live and cannot be joined for a moment.
    const isMoving =
      why.includes("no live") && game?.game === this.#options.kind && !hasEnded(game);
    if (isMoving && ++this.#retries <= MOST_RETRIES) await sleep(700);
    else this.#finish(why, game);
    this.#socket.drop();
  }

  #closed({ code, reason }) {
    this.isHeld = false;
    if (this.#isOver) return false;
    if (!FINAL_CODES.includes(code)) {
      const trouble = sentence(reason) || "The server cannot be reached, or is full.";
      this.#options.panel.say(
        reconnecting(this.#wasSeated ? "Your seat is being kept for you." : trouble),
      );
      return true;
    }
    if (!reason) return true; // Our own `drop`.
    this.#awaitResult(reason).then((game) => this.#finish(reason, game));
    return false;
  }

  /** A result shows a moment after the last frame, once it is stored. */
  async #awaitResult(reason) {
    let game = await this.#lookUp();
    for (
      let tries = 0;
      reason.includes("ended") && game && !hasEnded(game) && tries < 20;
      tries++
    ) {
      await sleep(150);
      game = await this.#lookUp();
    }
    return game;
  }

  async #lookUp() {
    return this.game && this.game !== "new" ? getGame(this.game).catch(() => null) : null;
  }

  #finish(why, game) {
    const { kind, panel, signal, onOver } = this.#options;
    if (signal.aborted || this.#isOver) return;
    this.#isOver = true;
    onOver?.();
    const wish = this.#options.game;
    const fresh = wish ? `#/play/${kind}/new` : `#/play/${kind}`;
    const onclick = () => location.hash === fresh && location.reload();
    const again = el("a.button.primary", { href: fresh, onclick }, "Play again");
    panel.sayOver(game && hasEnded(game) ? "Game over" : capital(why), game, again);
  }
}
