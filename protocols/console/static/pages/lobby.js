// #/

import { el } from "../lib/dom.js";
import { allKinds } from "../lib/kinds.js";
import { syncName } from "../lib/player.js";
import { playerName, thisBrowser } from "../lib/storage.js";
import { connectingGuide, goToGuide } from "../parts/connecting.js";
import { featuredGame } from "../parts/featured.js";
import { gameList, playButton, watchButton } from "../parts/game-list.js";
import { icon } from "../parts/icons.js";
import { poster } from "../parts/posters.js";

function stockLinks({ name, canBePlayed }) {
  const play = { href: `#/play/${name}`, label: "Play", icon: "play" };
  return canBePlayed ? [play, { href: `#/play/${name}/new`, label: "With friends" }] : [];
}

function offer(kind) {
  const link = ({ href, label, icon: iconName }, index) =>
    el(
      index ? "a.button" : "a.button.primary",
      { href, "aria-label": label === "Play" && `Play ${kind.title}` },
      iconName && icon(iconName),
      label,
    );
  const match = { href: `#/match/${kind.name}`, label: "Find a match" };
  const own = kind.artwork.links ?? stockLinks(kind);
  const links = (kind.canBePlayed && kind.has_queue ? own.toSpliced(1, 0, match) : own).map(link);
  const guide = el("button.button", { onclick: () => goToGuide(kind) }, "How to connect");
  return el(
    "article.offer",
    { "aria-label": kind.title },
    poster(kind),
    el("div", el("h2", kind.title), el("p", kind.description)),
    el("div.row", links.length ? links : guide),
  );
}

function welcome() {
  const oninput = ({ target }) => thisBrowser.set("name", target.value);
  const name = el("input", {
    value: playerName(),
    maxlength: 50,
    autocomplete: "nickname",
    oninput,
    onchange: syncName,
  });
  syncName().then(() => name.matches(":focus") || Object.assign(name, { value: playerName() }));
  return el(
    "div.welcome",
    el("h1", "Light a fuse. ", el("em", "Grab the gold.")),
    el("label.row.playing-as", el("span", "Playing as"), name),
  );
}

export default function lobbyPage(root, _route, signal) {
  const offers = el("div.offers", allKinds().map(offer));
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
