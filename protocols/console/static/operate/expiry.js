// How long a token or a ban lasts.

import { el } from "../lib/dom.js";
import { when } from "../lib/words.js";
import { field } from "../parts/forms.js";

const HOUR_S = 3600;
const DAY_S = 24 * HOUR_S;
const LIFETIMES = [
  [HOUR_S, "In an hour"],
  [DAY_S, "In a day"],
  [7 * DAY_S, "In a week"],
  [30 * DAY_S, "In 30 days"],
  [365 * DAY_S, "In a year"],
];

/** `longest` labels the choice that sends no lifetime. */
export function expiryField(longest = "Never") {
  const options = [["", longest], ...LIFETIMES].map(([value, label]) =>
    el("option", { value }, label),
  );
  return field("Expires", el("select", { name: "expires_in_s" }, options));
}

export const lifetime = (values) => Number(values.expires_in_s) || null;

export const expiry = ({ expires_at: at }) => (at ? when(new Date(at)) : "Never");
