// A board with its scores, heading and notices: the frame of every page that shows a game.

import { readStatus } from "../boards/scene.js";
import { Viewport } from "../boards/viewport.js";
import { hasEnded } from "../lib/api.js";
import { el, patch, setTitle } from "../lib/dom.js";
import { isForThePage, latinKey } from "../lib/keys.js";
import { kindOf } from "../lib/kinds.js";
import { number, shortId, verdict } from "../lib/words.js";
import { icon, kindIcon } from "./icons.js";
import { killRows } from "./kills.js";
import { personalResult } from "./personal-result.js";
import { scoreRows } from "./scores.js";
import { statePill } from "./states.js";
import { timeLeft } from "./time-left.js";

const CROWD = 9; // From this many players on, the list is set smaller.

export class GamePanel {
  me = null;
  scenery = null;
  sounds = null; // A `GameSounds`, on a page that plays.
  tools = el("div.row.tools");
  under = el("div.under");
  aside = el("div.stack.more");
  #title = el("h1", "Game");
  #status = el("div.row.status");
  #sceneStatus = el("p.scene-status", { hidden: true });
  #scores = el("ol.scores", { "aria-label": "Scores" });
  #kills = el("div.kills", { role: "log", "aria-label": "Kills" });
  #notice = el("div.notice", { role: "status" });
  #follow = el("select", { "aria-label": "View", hidden: true, onchange: () => this.#refollow() });

  constructor(signal) {
    this.viewport = new Viewport(signal);
    this.viewport.node.append(this.#kills, this.#notice);
    const fullScreen = { onclick: () => this.#toggleFullScreen(), title: "Full screen (F)" };
    const expand = el(
      "button.button.small",
      fullScreen,
      icon("expand"),
      el("span.wide-only", "Full screen"),
    );
    this.tools.append(this.#follow, document.fullscreenEnabled ? expand : "");
    this.node = el(
      "section.game-panel",
      el("header", this.#title, this.#status, this.tools),
      el("div.board-area", this.viewport.node, this.#sceneStatus, this.under),
      el("aside", this.#scores, this.aside),
    );
    // A clicked button, anywhere on the page, would keep the focus and take the space bar.
    const refocus = () => document.activeElement.matches("a, button") && this.#focusBoard();
    addEventListener("click", ({ detail }) => detail && refocus(), { signal });
    const onKey = (event) =>
      latinKey(event) === "f" && isForThePage(event) && this.#toggleFullScreen();
    addEventListener("keydown", onKey, { signal });
    this.say({ title: "Connecting…", busy: true });
  }

  #focusBoard() {
    this.viewport.node.focus({ preventScroll: true });
  }

  #toggleFullScreen() {
    this.#focusBoard();
    if (document.fullscreenElement) document.exitFullscreen();
    else if (document.fullscreenEnabled) this.node.requestFullscreen();
  }

  name(kind, id = "") {
    patch(this.#title, kindIcon(kind), kindOf(kind).title, el("small", shortId(id)));
    this.node.dataset.kind = kind;
    setTitle(kindOf(kind).title);
  }

  setScenery(scenery) {
    this.scenery = scenery;
    this.viewport.setScenery(scenery);

    this.#follow.hidden = !this.viewport.board.canFollow || this.me !== null;
    this.#refollow();
  }

  #refollow() {
    Object.assign(this.viewport.board, {
      me: this.me,
      follows: this.me ?? (this.#follow.value || null),
    });
    this.node.classList.toggle("wide", this.viewport.board.aspect > 1.8);
    this.viewport.refit();
  }

  /** `ms` is how long the change should take. A live game keeps its own time. */
  show(frame, ms = null) {
    if (ms === null) this.viewport.showLive(frame);
    else this.viewport.show(frame, ms);
    this.showStatus(frame.state, frame);
    this.showScores(frame.players);
    patch(this.#kills, killRows(frame.kills));
    patch(this.#sceneStatus, readStatus(frame.scene));
    // Once shown it keeps its place, so that the buttons under it do not jump.
    this.#sceneStatus.hidden &&= !this.#sceneStatus.textContent;
    if (this.#follow.hidden) return;
    const choice = ({ id, name }) =>
      el("option", { value: id, "data-key": id }, `Follow ${id}: ${name}`);
    patch(this.#follow, el("option", { value: "" }, "Whole map"), frame.players.map(choice));
    if ((this.viewport.board.follows ?? "") !== this.#follow.value) this.#refollow();
  }

  showStatus(state, frame) {
    const { tick } = frame;
    this.sounds?.noteState(state, frame.players, this.me);
    const summary = this.scenery && kindOf(this.scenery.kind).artwork.summary?.(frame);
    const total = this.scenery?.ticks ? ` of ${number(this.scenery.ticks)}` : "";
    patch(
      this.#status,
      state && statePill(state),
      frame.ms_left !== undefined && timeLeft(frame.ms_left),
      tick !== undefined && el("span.tick", `Tick ${number(tick)}${total}`),
      summary ? el("span.tick", summary) : null,
    );
  }

  showScores(players) {
    this.sounds?.notePlayers(players, this.me);
    this.#scores.classList.toggle("crowded", players.length >= CROWD);
    patch(this.#scores, scoreRows(players, this.scenery, this.me));
  }

  /** Lays a notice over the board, or with null takes it away. A `light` one dims nothing. */
  say(notice) {
    if (notice?.isOffline) patch(this.#status, statePill("offline"));
    this.#notice.classList.toggle("light", Boolean(notice?.light));
    patch(
      this.#notice,
      notice &&
        el(
          "div",
          notice.busy && el("span.spinner"),
          el("h2", notice.title),
          notice.text ? el("p", notice.text) : null,
          notice.actions && el("div.row", notice.actions),
        ),
    );
  }

  /** The notice that goes with a live game's state, if any. `actions` are for while it waits. */
  sayState(state, actions = null) {
    const paused = { title: "Paused", text: "The operator has stopped the clock." };
    const waiting = { title: "Waiting for players", light: true, actions };
    this.say({ paused, waiting }[state] ?? null);
  }

  /** `game` is the API's, if it could be had. */
  sayOver(title, game, ...actions) {
    const ended = game && hasEnded(game);
    patch(this.#status);
    if (ended) {
      this.name(game.game, game.id);
      this.showStatus(game.state, game);
      this.showScores(game.players);
      actions.push(el("a.button", { href: `#/replay/${game.id}` }, "Watch the replay"));
    }
    if (actions.length < 2) actions.push(el("a.button", { href: "#/" }, "Go to the lobby"));
    this.say({ title, text: ended ? `${verdict(game.players)}.` : "", actions });
    if (ended && this.me !== null) this.#notice.querySelector("p").after(personalResult(game.id));
  }
}
