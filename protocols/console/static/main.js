// Shows the page that the address names. A page is a function of (root, route, signal), and the
// signal aborts when the visitor leaves it.

import { ApiError } from "./lib/api.js";
import { el } from "./lib/dom.js";
import { noteInvitation } from "./lib/invitations.js";
import { loadKinds } from "./lib/kinds.js";
import { isHeldBack } from "./lib/leaving.js";
import { sentence } from "./lib/words.js";
import { emptyState } from "./parts/states.js";
import { themeSwitch } from "./parts/theme.js";

// By the address's first word: the section that it is in, and its module under pages/.
const PAGES = new Map([
  ["", ["lobby", "lobby"]],
  ["play", ["lobby", "play"]],
  ["match", ["lobby", "match"]],
  ["watch", ["lobby", "watch"]],
  ["leaderboards", ["players", "leaderboards"]],
  ["profile", ["players", "profile"]],
  ["replays", ["replays", "replays"]],
  ["replay", ["replays", "replay"]],
  ["ladder", ["competition", "ladder"]],
  ["tournaments", ["competition", "tournaments"]],
  ["tournament", ["competition", "tournament"]],
  ["enter", ["competition", "enter"]],
  ["bot", ["competition", "bot"]],
  ["account", ["competition", "account"]],
  ["operate", ["operate", "operate"]],
]);

const SHORT_ID = /^(watch|replay|play\/[\w-]+)\/[0-9a-f]{6,15}$/;
const RETRY_MS = 2000;

const main = document.querySelector("main");
let visit = null;

function readRoute() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  const [word, ...parts] = path.split("/");
  // Parts go into the API's paths, so a crafted link must not be able to climb out of one.
  const plain = parts.every((part) => /^[\w-]*$/.test(part));
  return { word: plain ? word : null, parts, query: new URLSearchParams(query) };
}

async function load(name) {
  try {
    const [page] = await Promise.all([import(`./pages/${name}.js`), loadKinds()]);
    return page.default;
  } catch (error) {
    if (error instanceof ApiError) return tryingAgain(error);
    if (!(error instanceof TypeError)) throw error;
    const again = el("button.button", { onclick: () => location.reload() }, "Try again");
    return (root) => root.append(emptyState("The server cannot be reached", "", again));
  }
}

function tryingAgain({ message }) {
  return (root, _route, signal) => {
    root.append(emptyState("The console cannot start", `${sentence(message)} Trying again…`));
    setTimeout(() => signal.aborted || navigate(), RETRY_MS);
  };
}

function notFound(root) {
  const back = el("a.button", { href: "#/" }, "Go to the lobby");
  root.append(emptyState("There is no such page", "The link may be cut short.", back));
}

async function navigate() {
  const isFirst = visit === null;
  visit?.abort();
  visit = new AbortController();
  const { signal } = visit;
  noteInvitation(location.hash);
  const route = readRoute();
  const [section, name] = PAGES.get(route.word) ?? [];
  const isShort = SHORT_ID.test([route.word, ...route.parts].join("/"));
  const page = name ? await load(isShort ? "find" : name) : notFound;
  if (signal.aborted) return;
  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.dataset.section === section ? "page" : null;
  }
  const root = el("div.page");
  main.replaceChildren(root);
  document.title = "Tickhall";
  if (!isFirst) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  page(root, route, signal);
}

document.querySelector(".site-header").append(themeSwitch());
addEventListener("hashchange", (event) => isHeldBack(event) || navigate());
navigate();
