// Sound cues, synthesised from notes, and whether the visitor wants them.

import { thisBrowser } from "./storage.js";

const VOLUME = 0.12;
const SILENCE = 0.001; // An exponential fade cannot reach zero.
const SHORTEST_GAP_MS = 60; // Between two plays of one cue.

// Notes follow each other. Each has a pitch in Hz, its seconds, and perhaps a pitch to slide to.
const CUES = {
  count: ["square", [440, 0.12]],
  start: ["square", [523, 0.09], [659, 0.09], [880, 0.25]],
  join: ["triangle", [494, 0.08], [740, 0.14]],
  score: ["triangle", [880, 0.06], [1397, 0.16]],
  turn: ["sine", [698, 0.18]],
  bomb: ["triangle", [260, 0.12, 130]],
  blast: ["sawtooth", [150, 0.4, 30]],
  hurt: ["square", [415, 0.45, 80]],
  win: ["square", [523, 0.11], [698, 0.11], [880, 0.11], [1047, 0.45]],
  end: ["triangle", [466, 0.16], [392, 0.16], [311, 0.4]],
  refused: ["square", [140, 0.12]],
};

const playedAt = new Map();
let audio = null;

export const isMuted = () => thisBrowser.get("muted") === "yes";

export function setMuted(muted) {
  thisBrowser.set("muted", muted ? "yes" : null);
}

/** Browsers let sound begin only in a gesture, so call this from one. */
export function allowSound() {
  if (isMuted()) return;
  audio ??= new AudioContext();
  audio.resume();
}

export function playCue(name) {
  const now = performance.now();
  if (!audio || isMuted() || now - playedAt.get(name) < SHORTEST_GAP_MS) return;
  // Notes given to a suspended context would all sound at once when it resumes.
  if (audio.state !== "running") return;
  playedAt.set(name, now);
  const [type, ...notes] = CUES[name];
  let start = audio.currentTime;
  for (const [frequency, seconds, slidesTo = frequency] of notes) {
    const [tone, gain] = [new OscillatorNode(audio, { type, frequency }), new GainNode(audio)];
    const end = start + seconds;
    tone.frequency.setValueAtTime(frequency, start).exponentialRampToValueAtTime(slidesTo, end);
    gain.gain.setValueAtTime(VOLUME, start).exponentialRampToValueAtTime(SILENCE, end);
    tone.connect(gain).connect(audio.destination);
    tone.start(start);
    tone.stop(end);
    start = end;
  }
}
