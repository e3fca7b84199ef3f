// Light or dark: the system's choice, until the visitor makes their own.

import { el } from "../lib/dom.js";
import { thisBrowser } from "../lib/storage.js";
import { icon } from "./icons.js";

export function themeSwitch() {
  const page = document.documentElement;
  page.dataset.theme = thisBrowser.get("theme") ?? "";
  function onclick() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    page.dataset.theme = (page.dataset.theme || system) === "dark" ? "light" : "dark";
    thisBrowser.set("theme", page.dataset.theme === system ? null : page.dataset.theme);
  }
  const label = "Switch between light and dark";
  return el("button.button.quiet", { onclick, "aria-label": label, title: label }, icon("theme"));
}
