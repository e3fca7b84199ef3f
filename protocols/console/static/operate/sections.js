// The sections of Operate, in the order of their tabs: the word in the address, the tab's label, and
// a function of `{ admin, token, signal, route }` that returns the section's element or elements.

import overview from "./overview.js";

export const SECTIONS = [
  // The first has no word: it is #/operate itself.
  ["", "Overview", overview],
];
