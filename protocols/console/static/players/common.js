// What the pages about players share.

import { el, setTitle } from "../lib/dom.js";

export function tabs(label, links) {
  const tab = ([href, text, isCurrent]) =>
    el("a", { href, "aria-current": isCurrent && "page" }, text);
  return el("nav.tabs", { "aria-label": label }, links.map(tab));
}

export function playersHeader(title) {
  setTitle(title);
  const links = [
    ["#/leaderboards", "Leaderboards"],
    ["#/profile", "Your profile"],
  ].map(([href, text]) => [href, text, text === title]);
  return el("header.heading", el("h1", "Players"), tabs("Players", links));
}

export const shownRating = (rating) => rating.toFixed(1).replace("-", "−");

export function ratingChange(change) {
  const text = `${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(1)}`;
  return el(change < 0 ? "span.bad" : "span.good", text);
}
