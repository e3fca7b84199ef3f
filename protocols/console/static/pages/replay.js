// #/replay/ID, and #/replay/ID?tick=N to open it paused there.

import { getGame, hasEnded, refusal } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { Film } from "../lib/film.js";
import { capital, verdict } from "../lib/words.js";
import { copyable, linkTo } from "../parts/copying.js";
import { icon } from "../parts/icons.js";
import { Theatre } from "../parts/theatre.js";
import { Transport } from "../parts/transport.js";
import { legend } from "../play/pad.js";

const SLOWEST_TICK_MS = 500; // A long tick is a deadline for bots, and no pace for people.
const ADDRESS_AFTER_MS = 200; // Browsers limit how often a page may change its address.

export default async function replayPage(root, { parts: [id], query }, signal) {
  const theatre = new Theatre(signal);
  root.append(theatre.node);
  theatre.say({ title: "Loading the replay…", busy: true });
  try {
    const game = await getGame(id || "none");
    if (signal.aborted) return;
    theatre.name(game.game, id);
    if (!hasEnded(game)) {
      const watch = el("a.button.primary", { href: `#/watch/${id}` }, "Watch it live");
      return theatre.sayOver("This game is still on", null, watch);
    }
    const linked = /^\d+$/.test(query.get("tick")) ? Math.min(query.get("tick"), game.tick) : null;
    const film = new Film(game);
    await film.load(linked ?? 0);
    if (!signal.aborted) project(theatre, film, linked, signal);
  } catch (error) {
    theatre.sayOver(capital(refusal(error).message), null);
  }
}

function project(theatre, film, linked, signal) {
  const { game, scenery } = film;
  const link = el("div");
  let addressTimer = 0;
  signal.addEventListener("abort", () => clearTimeout(addressTimer));

  async function onSeek(tick, ms) {
    const address = `#/replay/${game.id}?tick=${tick}`;
    patch(link, copyable("Link to this tick", linkTo(address)));
    clearTimeout(addressTimer);
    if (!transport.isPlaying) {
      addressTimer = setTimeout(() => history.replaceState(null, "", address), ADDRESS_AFTER_MS);
    }
    if (film.frameAt(tick) === undefined && !(await fetchReel(tick))) return;
    const frame = film.frameAt(tick);
    if (!frame) return theatre.say({ title: "This part of the game was never saved" });
    theatre.show({ ...frame, state: null }, ms);
    theatre.say(tick === game.tick ? { title: verdict(game.players), light: true } : null);
    if (transport.isPlaying) film.loadAhead(tick);
  }

  /** False if the tick cannot be shown, or is no longer wanted. */
  async function fetchReel(tick) {
    theatre.say({ title: "Loading the replay…", busy: true });
    const error = await film.load(tick).catch(refusal);
    if (tick !== transport.tick) return false;
    if (!error) return true;
    film.retry();
    transport.stop();
    const again = el("button.button", { onclick: () => transport.play(true) }, "Try again");
    theatre.say({ title: capital(error.message), actions: [again] });
    return false;
  }

  const transport = new Transport({
    lastTick: game.tick,
    tickMs: Math.min(scenery.tick_ms, SLOWEST_TICK_MS),
    onSeek,
    signal,
  });
  const accounts = (game.game === "arena" ? game.players : []).map(({ id, name }) =>
    el("li", el("a", { href: `#/account/${game.id}/${id}` }, `${id}: `, el("bdi", name))),
  );
  theatre.setScenery({ ...scenery, ticks: game.tick });
  theatre.under.append(transport.node);
  theatre.aside.append(
    legend([["Space"], "Play or pause"], [["←", "→"], "Step; ten with Shift"]),
    link,
    accounts.length
      ? el("details", el("summary", "What each bot was sent and answered"), el("ul", accounts))
      : "",
    el(
      "div",
      el(
        "a.button.small",
        { href: `api/v1/games/${game.id}/replay` },
        icon("download"),
        "Download",
      ),
    ),
  );
  if (linked === null) transport.play(true);
  else transport.pauseAt(linked, 0);
}
