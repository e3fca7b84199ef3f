// The sections of Operate, in the order of their tabs: the word in the address, the tab's label, a
// function of `{ admin, token, signal, route }` that returns the section's element or elements, and
// the scopes of which a token needs one. Of two with one word, the first that it may see is shown.

import audit from "./audit.js";
import bans from "./bans.js";
import events from "./events.js";
import { operatedGames } from "./games.js";
import nodes from "./nodes.js";
import overview from "./overview.js";
import settings from "./settings.js";
import tokens from "./tokens.js";
import webhooks from "./webhooks.js";

const games = ({ admin, signal }) => operatedGames(admin, signal);

export const SECTIONS = [
  // The first has no word: it is #/operate itself.
  ["", "Overview", overview, "server:read"],
  ["", "Games", games, "games:read", "games:create"],
  ["nodes", "Nodes", nodes, "server:read"],
  ["settings", "Settings", settings, "server:read"],
  ["tokens", "Tokens", tokens, "tokens:manage"],
  ["audit", "Audit", audit, "audit:read"],
  ["bans", "Bans", bans, "bans:manage"],
  ["events", "Events", events, "events:read"],
  ["webhooks", "Webhooks", webhooks, "webhooks:manage"],
];
