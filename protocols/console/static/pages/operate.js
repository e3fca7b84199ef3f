// #/operate and #/operate/SECTION. The token stays in this tab and goes out only as a header that
// we add, so no other site can make the browser send it.

import { call } from "../lib/api.js";
import { el, setTitle } from "../lib/dom.js";
import { thisTab } from "../lib/storage.js";
import { hasScope, learnToken, tokenName } from "../operate/own-token.js";
import { SECTIONS } from "../operate/sections.js";
import { field, form } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { emptyState, warning } from "../parts/states.js";

export default function operatePage(root, route, signal) {
  setTitle("Operate");
  let session = null;
  signal.addEventListener("abort", () => session?.abort());
  function enter(token, why = "") {
    thisTab.set("admin", token);
    session?.abort();
    session = new AbortController();
    const leave = (reason) => enter(null, reason);
    root.replaceChildren(
      ...(token ? signedIn(token, route, leave, session.signal) : [signIn(enter, why)]),
    );
    root.querySelector("[name=Authorization]")?.focus();
  }
  enter(thisTab.get("admin"));
}

function signIn(enter, why) {
  async function submit(values) {
    const token = values.Authorization.trim();
    await learnToken(token);
    enter(token);
  }
  const input = el("input", {
    name: "Authorization",
    type: "password",
    required: true,
    autocomplete: "off",
  });
  const hint =
    "It is TICKHALL_ADMIN_TOKEN, or the file admin-token in the server's data folder. " +
    "The key of your own token works too.";
  return el(
    "section.card.stack.narrow",
    el("h1", icon("lock"), " Operate"),
    why
      ? warning(why)
      : el("p.hint", "Watch the server's load, and start, pause or end its games."),
    form(submit, field("Admin token", input, hint), el("button.button.primary", "Sign in")),
  );
}

function signedIn(token, { parts: [word = "", ...parts], query }, leave, signal) {
  async function admin(method, path, body, options) {
    try {
      return await call(method, path, { ...options, body, token });
    } catch (error) {
      if (error.status === 401 && !signal.aborted) leave("The server no longer takes that token.");
      throw error;
    }
  }
  const allowed = SECTIONS.filter(([, , , ...scopes]) => !scopes.length || scopes.some(hasScope));
  const sections = allowed.filter(([one], at) => allowed.findIndex(([it]) => it === one) === at);
  const found = sections.find(([one]) => one === word) ?? (word ? null : sections[0]);
  const missing = SECTIONS.some(([one]) => one === word) ? tooNarrow : noSuchSection;
  const [shown, title, section = missing] = found ?? [];
  if (word && title) setTitle(`${title} · Operate`);
  const tab = ([one, label]) =>
    el(
      "a",
      { href: `#/operate${one && `/${one}`}`, "aria-current": one === shown && "page" },
      label,
    );
  const signOut = el("button.button", { onclick: () => leave("") }, "Sign out");
  const name = tokenName() && el("bdi.muted", tokenName());
  const header = el(
    "div.stack.operate-header",
    el("header.heading", el("h1", "Operate"), el("div.row", name, signOut)),
    sections.length > 1 && el("nav.tabs", { "aria-label": "Operate" }, sections.map(tab)),
  );
  return [header, section({ admin, token, signal, route: { parts, query } })].flat();
}

function tooNarrow() {
  return emptyState("Your token is too narrow for this", "Ask for one with more scopes.");
}

function noSuchSection() {
  const back = el("a.button", { href: "#/operate" }, "Go to the overview");
  return emptyState("There is no such section", "The link may be cut short.", back);
}
