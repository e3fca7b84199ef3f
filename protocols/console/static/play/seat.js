// A seat in a game, kept through a reload, a dropped connection or a restart by a key of this tab's.

import { getGame, hasEnded } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { invitationQuery, keepInvitation, withInvitation } from "../lib/invitations.js";
import { askBeforeLeaving } from "../lib/leaving.js";
import { passQuery } from "../lib/player.js";
import { Socket } from "../lib/socket.js";
import { thisTab } from "../lib/storage.js";
import { reconnecting } from "../lib/watching.js";
import { capital, sentence } from "../lib/words.js";
import { confirmThen } from "../parts/forms.js";
import { noteIfSolo, playAgain } from "./rematch.js";
import { Room } from "./room.js";

const FINAL_CODES = [1000, 1008, 1011, 4001];
const MOST_RETRIES = 60;
const SERVER_STOPPING = 1001;
const USUAL_HOLD_MS = 30_000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Seat {
  /** True while the server is taking our moves. */
  isHeld = false;
  #isOver = false;
  #wasEverSeated = false;
  #retries = 0;
  #dismissal = null;
  #outage = null; // From a drop until the seat is back: `text` says what is known of it.
  #options;
  #socket;
  #key;
  #invitation = null; // For the private game that it opens.
  #room;

  /** `game` is an id, "new" for a private game, or nothing for the kind's usual game. */
  constructor(options) {
    const { kind, query, greeting, farewell, signal, onMessage } = options;
    this.#options = options;
    this.game = options.game;
    this.#key = thisTab.get(`seat.${this.game}`) ?? newKey();
    if (this.game === "new") this.#invitation = newKey().slice(0, 24);
    this.#room = new Room({ ...options, key: this.#key });
    const wish = () => ({
      ...query,
      room: 1,
      seat: this.#key,
      ...this.#choice,
      ...(this.#wasSeated && { resume: 1 }),
    });
    this.#socket = new Socket({
      signal,
      farewell,
      onMessage,
      path: () => `ws/${kind}?${new URLSearchParams({ ...wish(), ...passQuery() })}`,
      onOpen: () => greeting && this.#socket.send(greeting),
      onClose: (event) => this.#closed(event),
    });
    askBeforeLeaving(signal, (leave) => this.#askBeforeLeaving(leave));
    signal.addEventListener("abort", () => this.isHeld && this.#forget());
  }

  #askBeforeLeaving(act) {
    if (this.#isOver || !this.#wasSeated) return false;
    const text = "You will lose your seat. The game may end if nobody else is in it.";
    confirmThen({ title: "Leave the game?", text, verb: "Leave", act });
    return true;
  }

  /** So that the next visit asks for a new seat. */
  #forget() {
    thisTab.set(`seat.${this.game}`, null);
  }

  get #choice() {
    if (this.game === "new") return { game: "private", invitation: this.#invitation };
    return this.game ? { game: this.game, ...invitationQuery(this.game) } : {};
  }

  get #wasSeated() {
    return thisTab.get(`seat.${this.game}`) === this.#key;
  }

  send(text) {
    if (this.isHeld) this.#socket.send(text);
  }

  granted(game) {
    if (this.game === "new") keepInvitation(game, this.#invitation);
    Object.assign(this, { game, isHeld: true });
    [this.#retries, this.#outage] = [0, null];
    thisTab.set(`seat.${game}`, this.#key);
    history.replaceState(null, "", withInvitation(`#/play/${this.#options.kind}/${game}`));
    this.#wasEverSeated = true;
    noteIfSolo(game);
    this.#room.follow(game);
  }

  /** For a wire that refuses a seat and keeps the socket open. */
  async refused(why) {
    await this.#finishUnlessMoving(why);
    this.#socket.drop();
  }

  /** For a wire that says why, and then closes the socket. */
  dismissed(why) {
    this.#dismissal = why;
  }

  async #finishUnlessMoving(why) {
    const game = await this.#awaitResult(why);
    // Between two processes, a game is live and cannot be joined for a moment.
    const isMoving =
      why.includes("no live") && game?.game === this.#options.kind && !hasEnded(game);
    if (isMoving && ++this.#retries <= MOST_RETRIES) await sleep(700);
    else if (why.includes("away too long")) this.#offerNewSeat(why);
    else this.#finish(why, game);
  }

  #offerNewSeat(why) {
    const { panel, signal, onOver } = this.#options;
    if (signal.aborted || this.#isOver) return;
    this.#isOver = true;
    this.#forget();
    onOver?.();
    const join = el("button.button.primary", { onclick: () => location.reload() }, "Join again");
    panel.sayOver(capital(why), null, join);
  }

  async #closed({ code, reason: given }) {
    const reason = this.#dismissal ?? given;
    [this.isHeld, this.#dismissal] = [false, null];
    this.#room.hide();
    this.#options.onDrop?.();
    if (this.#isOver) return false;
    if (!FINAL_CODES.includes(code)) {
      if (this.#wasSeated) this.#outage ??= this.#beginOutage(code);
      const trouble = sentence(reason) || "The server cannot be reached, or is full.";
      this.#options.panel.say(reconnecting(this.#outage?.text ?? trouble));
      return true;
    }
    if (!reason) return true; // Our own `drop`.
    const wasIdle = reason.includes("idle_s");
    await this.#finishUnlessMoving(
      wasIdle ? "you were removed for making no move for too long" : reason,
    );
    if (this.#isOver) this.#forget();
    return !this.#isOver;
  }

  /** Only a server that has said it is stopping is sure to keep the seat. */
  #beginOutage(code) {
    const text =
      code === SERVER_STOPPING
        ? "The server has stopped. Your seat is being kept for you."
        : "The connection is lost. Trying to get your seat back.";
    const outage = { text };
    setTimeout(() => {
      if (this.#outage !== outage || this.#isOver) return;
      outage.text =
        "Unless the server has been down all this time, your seat may have been given up.";
      this.#options.panel.say(reconnecting(outage.text));
    }, USUAL_HOLD_MS);
    return outage;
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
    const isOurs = game?.game === kind && (hasEnded(game) || this.#wasEverSeated);
    const again = playAgain(kind, isOurs ? game.id : null, signal);
    if (this.#room.isWaiting && game?.state === "finished" && game.tick === 0) {
      return panel.sayOver("The waiting room has closed", null, again);
    }
    const ending = { finished: "Game over", failed: "The game failed" }[game?.state];
    // A game may end because its last player has gone, and they should still be told why they did.
    const title = ending && !/\byou\b/.test(why) ? ending : capital(why);
    panel.sayOver(title, game, again);
  }
}
