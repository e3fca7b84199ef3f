// The cues that every game has, and the button that mutes all sound.

import { el, patch } from "../lib/dom.js";
import { allowSound, isMuted, playCue, setMuted } from "../lib/sound.js";
import { byScore } from "../lib/words.js";
import { icon } from "../parts/icons.js";

export class GameSounds {
  button = el("button.button.small", { "aria-label": "Mute", onclick: () => this.#toggle() });
  #state = null;
  #players = null;

  constructor(signal) {
    for (const gesture of ["keydown", "pointerup"]) {
      addEventListener(gesture, allowSound, { signal, capture: true });
    }
    addEventListener("storage", () => this.#showChoice(), { signal });
    if (navigator.userActivation.hasBeenActive) allowSound();
    this.#showChoice();
  }

  #toggle() {
    setMuted(!isMuted());
    allowSound();
    this.#showChoice();
  }

  #showChoice() {
    this.button.ariaPressed = `${isMuted()}`;
    this.button.title = isMuted() ? "Turn the sound on" : "Turn the sound off";
    patch(this.button, icon(isMuted() ? "muted" : "sound"));
  }

  /** `players` is needed once the game has finished. */
  noteState(state, players, me) {
    const before = this.#state;
    this.#state = state;
    if (!before || state === before) return;
    if (state === "running") playCue("start");
    if (state !== "finished" && state !== "failed") return;
    const [first, second] = byScore(players);
    playCue(first?.id === me && first.score !== second?.score ? "win" : "end");
  }

  notePlayers(players, me) {
    const before = this.#players;
    this.#players = new Map(players.map((player) => [player.id, player]));
    if (!before?.size) return;
    const [was, now] = [before.get(me), this.#players.get(me)];
    if (now?.score > was?.score) playCue("score");
    if (now?.dead && !was?.dead) playCue("hurt");
    if (players.some((player) => !player.built_in && !before.has(player.id))) playCue("join");
  }
}
