// A game's waiting room, in place of its board, and then the countdown over the board.

import { ApiError, call, get, poll, refusal } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { playCue } from "../lib/sound.js";
import { capital, count, sentence } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { seatChip } from "../parts/scores.js";
import { warning } from "../parts/states.js";
import { sharing } from "./sharing.js";

const POLL_MS = 500;
const CLOSING_SOON_MS = 300_000;

const strengthName = (bot) => capital(bot.split(":")[1] ?? "standard").replace(/[-_]/g, " ");

function playerRow({ id, name, built_in: isBot }, me) {
  const tag = id === me ? "you" : isBot && "bot";
  return el(
    "li",
    { "data-key": id },
    seatChip(id),
    el("bdi.name", name),
    tag && el("span.tag", tag),
  );
}

function outlook(room) {
  const missing = room.expected - room.players.filter((one) => !one.built_in).length;
  const more = `Waiting for ${count(missing, "more player")}.`;
  if (room.starts_anyway) {
    const seconds = Math.ceil(room.closes_in_ms / 1000);
    return `${missing > 0 ? more : ""} The game starts in ${seconds} s at the latest.`;
  }
  if (room.closes_in_ms < CLOSING_SOON_MS) {
    return `The room closes in ${count(Math.ceil(room.closes_in_ms / 60_000), "minute")}.`;
  }
  if (missing > 0) return more;
  return room.can_start ? "Anyone here can start the game." : "The game needs more players.";
}

export class Room {
  /** True from the first sight of a waiting room until play starts. */
  isWaiting = false;
  #node = el("section.room", { "aria-label": "Waiting room" });
  #controls = el("div.stack");
  #trouble = el("div");
  #countdown = el("div.countdown", { role: "timer", "aria-label": "Countdown" });
  #sharing = null;
  #visit = null;
  #timer = 0;
  #path;
  #refresh;
  #options;

  constructor(options) {
    this.#options = options;
    options.signal.addEventListener("abort", () => this.hide());
  }

  /** Call it whenever the seat is granted. For a game with no room it shows nothing. */
  follow(game) {
    this.hide();
    this.#visit = new AbortController();
    this.#path = `api/v1/games/${game}/room`;
    this.#refresh = poll({
      ms: POLL_MS,
      signal: this.#visit.signal,
      load: () => get(this.#path),
      show: ({ room }) => this.#show(game, room),
      fail() {}, // The seat's own socket tells of an outage.
    });
  }

  hide() {
    this.#visit?.abort();
    clearTimeout(this.#timer);
    this.#node.remove();
    this.#countdown.remove();
  }

  #show(game, room) {
    this.isWaiting = room !== null;
    if (!room) this.hide();
    else if (room.starts_in_ms === null) this.#wait(game, room);
    else this.#countDown(performance.now() + room.starts_in_ms);
  }

  #wait(game, room) {
    const { kind, panel } = this.#options;
    clearTimeout(this.#timer);
    this.#countdown.remove();
    const players = room.players.map((one) => playerRow(one, panel.me));
    patch(
      this.#controls,
      el("ul.room-players", { "aria-label": "Players", "aria-live": "polite" }, players),
      !room.starts_anyway && room.bot_choices.length > 1 && this.#strengths(room),
      el(
        "div.row.room-start",
        !room.starts_anyway && this.#start(room),
        el("p.hint", outlook(room)),
      ),
    );
    if (this.#node.isConnected) return;
    if (!room.starts_anyway) this.#sharing ??= sharing(`#/play/${kind}/${game}`);
    const parts = [el("h2", "Waiting room"), this.#sharing, this.#controls, this.#trouble];
    this.#node.replaceChildren(...parts.filter(Boolean));
    panel.node.querySelector("header").after(this.#node);
  }

  #strengths({ bots, bot_choices: choices }) {
    const choice = (name) =>
      el(
        "button.button.small",
        {
          "aria-pressed": `${name === bots}`,
          onclick: () => this.#ask("PATCH", "", { bots: name }),
        },
        strengthName(name),
      );
    const facts = { role: "group", "aria-label": "Bots' strength" };
    return el("div.row.strengths", facts, el("span.label", "Bots"), choices.map(choice));
  }

  #start({ can_start: canStart }) {
    const facts = { disabled: !canStart, onclick: () => this.#ask("POST", "/start") };
    return el("button.button.primary", facts, icon("play"), "Start the game");
  }

  async #ask(method, suffix, body) {
    const request = { body, token: this.#options.key };
    const answer = await call(method, this.#path + suffix, request).catch(refusal);
    patch(this.#trouble, answer instanceof ApiError && warning(sentence(answer.message)));
    this.#refresh();
  }

  #countDown(startsAt) {
    clearTimeout(this.#timer);
    this.#node.remove();
    const ms = startsAt - performance.now();
    if (ms <= 0) return this.#countdown.remove();
    const [seconds, shown] = [Math.ceil(ms / 1000), Number(this.#countdown.textContent)];
    // A slow answer must not turn the count back.
    if (!this.#countdown.isConnected || seconds < shown) {
      this.#countdown.textContent = seconds;
      this.#options.panel.viewport.node.append(this.#countdown);
      playCue("count");
    }
    this.#timer = setTimeout(() => this.#countDown(startsAt), (ms % 1000) + 1);
  }
}
