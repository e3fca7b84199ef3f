// The sections of Operate, in the order of their tabs: the word in the address, the tab's label, and
// a function of `{ admin, token, signal, route }` that returns the section's element or elements.

import events from "./events.js";
import nodes from "./nodes.js";
import overview from "./overview.js";
import settings from "./settings.js";
import webhooks from "./webhooks.js";

export const SECTIONS = [
  // The first has no word: it is #/operate itself.
  ["", "Overview", overview],
  ["nodes", "Nodes", nodes],
  ["settings", "Settings", settings],
  ["events", "Events", events],
  ["webhooks", "Webhooks", webhooks],
];
