// #/replay/ID, and #/replay/ID?tick=N to open it paused there. #/replay/file is a visitor's own.

import { accountHref } from "../competition/common.js";
import { call, getGame, hasEnded, refusal } from "../lib/api.js";
import { el, patch, setTitle } from "../lib/dom.js";
import { withInvitation } from "../lib/invitations.js";
import { kindOf } from "../lib/kinds.js";
import { ReplayFrames } from "../lib/replay-frames.js";
import { capital, verdict } from "../lib/words.js";
import { copyable, linkTo } from "../parts/copying.js";
import { GamePanel } from "../parts/game-panel.js";
import { showSettings } from "../parts/game-settings.js";
import { icon } from "../parts/icons.js";
import { ReplayControls } from "../parts/replay-controls.js";
import { chosenFile, openFileButton } from "../parts/replay-file.js";
import { toast } from "../parts/states.js";
import { legend } from "../play/pad.js";

const SLOWEST_TICK_MS = 500; // A long tick is a deadline for bots, and no pace for people.
const ADDRESS_AFTER_MS = 200; // Browsers limit how often a page may change its address.

export default async function replayPage(root, { parts: [id], query }, signal) {
  const panel = new GamePanel(signal);
  root.append(panel.node);
  panel.say({ title: "Loading the replay…", busy: true });
  if (id === "file") return openFile(panel, signal);
  try {
    const game = await getGame(id || "none");
    if (signal.aborted) return;
    panel.name(game.game, id);
    if (!hasEnded(game)) {
      const watch = el("a.button.primary", { href: `#/watch/${id}` }, "Watch it live");
      return panel.sayOver("This game is still on", null, watch);
    }
    const linked = /^\d+$/.test(query.get("tick")) ? Math.min(query.get("tick"), game.tick) : null;
    const frames = new ReplayFrames(game);
    await frames.load(linked ?? 0);
    if (!signal.aborted) showReplay(panel, frames, linked, signal);
  } catch (error) {
    panel.sayOver(capital(refusal(error).message), null);
  }
}

async function openFile(panel, signal) {
  const offer = (title) => panel.say({ title, actions: [openFileButton()] });
  setTitle("Replay");
  if (!chosenFile()) return offer("Choose a replay file");
  try {
    const frames = new ReplayFrames(null, chosenFile());
    await frames.load(0);
    if (signal.aborted) return;
    panel.name(frames.game.game, frames.game.id);
    showReplay(panel, frames, null, signal);
  } catch (error) {
    offer(capital(refusal(error).message));
  }
}

/** The result. The last frame lacks those who had left, and has any who left after it. */
function finalScores(game, frame) {
  const drawn = ({ id, name, score }) =>
    frame?.players.find((one) => one.id === id && one.name === name && one.score === score);
  return game.players.map((player) => drawn(player) ?? player);
}

function showReplay(panel, frames, linked, signal) {
  const { game, scenery } = frames;
  const link = el("div");
  let addressTimer = 0;
  signal.addEventListener("abort", () => clearTimeout(addressTimer));

  function showAddress(tick) {
    const address = `#/replay/${game.id}?tick=${tick}`;
    patch(link, copyable("Link to this tick", linkTo(address)));
    clearTimeout(addressTimer);
    if (!controls.isPlaying) {
      const shown = withInvitation(address);
      addressTimer = setTimeout(() => history.replaceState(null, "", shown), ADDRESS_AFTER_MS);
    }
  }

  async function onSeek(tick, ms) {
    if (!frames.file) showAddress(tick);
    if (frames.frameAt(tick) === undefined && !(await fetchSegment(tick))) return;
    const frame = frames.frameAt(tick);
    if (frame) panel.show({ ...frame, state: null }, ms);
    if (tick === game.tick) panel.showScores(finalScores(game, frame));
    if (!frame) return panel.say({ title: "This part of the game was never saved" });
    panel.say(tick === game.tick ? { title: verdict(game.players), light: true } : null);
    if (controls.isPlaying) frames.loadAhead(tick);
  }

  /** False if the tick cannot be shown, or is no longer wanted. */
  async function fetchSegment(tick) {
    panel.say({ title: "Loading the replay…", busy: true });
    const error = await frames.load(tick).catch(refusal);
    if (tick !== controls.tick) return false;
    if (!error) return true;
    frames.retry();
    controls.stop();
    const again = el("button.button", { onclick: () => controls.play(true) }, "Try again");
    panel.say({ title: capital(error.message), actions: [again] });
    return false;
  }

  /** A plain link cannot send the invitation. */
  async function download(event) {
    event.preventDefault();
    try {
      const file = await call("GET", `api/v1/games/${game.id}/replay`, { isFile: true });
      const href = URL.createObjectURL(file);
      signal.addEventListener("abort", () => URL.revokeObjectURL(href));
      el("a", { href, download: `${game.id}.replay` }).click();
    } catch (error) {
      toast(capital(refusal(error).message));
    }
  }

  const controls = new ReplayControls({
    lastTick: game.tick,
    tickMs: Math.min(scenery.tick_ms, SLOWEST_TICK_MS),
    onSeek,
    signal,
  });
  const accounts = (kindOf(game.game).has_competitions ? game.players : []).map(({ id, name }) =>
    el("li", el("a", { href: accountHref(game.id, id) }, `${id}: `, el("bdi", name))),
  );
  panel.setScenery({ ...scenery, ticks: game.tick });
  panel.under.append(controls.node);
  const stored = [
    link,
    accounts.length
      ? el("details", el("summary", "What each bot was sent and answered"), el("ul", accounts))
      : "",
    el(
      "div.row",
      el("button.button.small", { onclick: () => showSettings(game, call) }, "Settings"),
      el(
        "a.button.small",
        { href: `api/v1/games/${game.id}/replay`, onclick: game.private && download },
        icon("download"),
        "Download",
      ),
    ),
  ];
  panel.aside.append(
    legend([["Space"], "Play or pause"], [["←", "→"], "Step; ten with Shift"]),
    ...(frames.file ? [openFileButton()] : stored),
  );
  if (linked === null) controls.play(true);
  else controls.pauseAt(linked, 0);
}
