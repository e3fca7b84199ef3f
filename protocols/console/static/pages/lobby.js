// #/

import { el } from "../lib/dom.js";
import { playerName, thisBrowser } from "../lib/storage.js";
import { KINDS } from "../lib/words.js";
import { connectingGuide } from "../parts/connecting.js";
import { featuredGame } from "../parts/featured.js";
import { gameList, playButton, watchButton } from "../parts/game-list.js";
import { icon } from "../parts/icons.js";
import { poster } from "../parts/posters.js";

function offer(kind, text, [href, label], [otherHref, otherLabel]) {
  const named = { href, "aria-label": `${label} ${KINDS[kind]}` };
  return el(
    "article.offer",
    poster(kind),
    el("div", el("h2", KINDS[kind]), el("p", text)),
    el(
      "div.row",
      el(
        "a.button.primary",
        kind === "arena" ? { href } : named,
        icon(kind === "arena" ? "plus" : "play"),
        label,
      ),
      el("a.button", { href: otherHref }, otherLabel),
    ),
  );
}

function welcome() {
  const oninput = ({ target }) => thisBrowser.set("name", target.value);
  const name = el("input", {
    value: playerName(),
    maxlength: 50,
    autocomplete: "nickname",
    oninput,
  });
  return el(
    "div.welcome",
    el("h1", "Light a fuse. ", el("em", "Grab the gold.")),
    el("label.row.playing-as", el("span", "Playing as"), name),
  );
}

export default function lobbyPage(root, _route, signal) {
  const offers = el(
    "div.offers",
    offer(
      "dynablaster",
      "Bomb a path through the crates, and corner three bots.",
      ["#/play/dynablaster", "Play"],
      ["#/play/dynablaster/new", "With friends"],
    ),
    offer(
      "nuggets",
      "Race for gold through a mine that you can barely see.",
      ["#/play/nuggets/new", "Play"],
      ["#/play/nuggets", "Open game"],
    ),
    offer(
      "arena",
      "Write a bot in any language, and let it fight for you.",
      ["#/enter", "Enter a bot"],
      ["#/ladder", "Ladder"],
    ),
  );
  const games = gameList({
    title: el("h2", "Live games"),
    state: "live",
    actions: (game) => [playButton(game), watchButton(game)],
    empty: ["No game is on", "Press Play above to start one."],
    signal,
  });
  root.append(
    el("div.hero", welcome(), featuredGame(signal), offers),
    games.node,
    connectingGuide(signal),
  );
}
