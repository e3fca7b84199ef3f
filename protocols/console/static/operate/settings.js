// #/operate/settings: the settings in force, and a button that has every node read them again.

import { el, patch } from "../lib/dom.js";
import { sentence } from "../lib/words.js";
import { form } from "../parts/forms.js";
import { liveView, warning } from "../parts/states.js";
import { table } from "../parts/table.js";

const WIDEST_VALUE = 60;
const OUTCOMES = { reloaded: "Reloaded", refused: "Kept its old settings", no_answer: "No answer" };

function details({ changed, needs_restart: waiting, error }) {
  if (error) return warning(error);
  return [
    el("p", sentence(`changed: ${changed.join(", ") || "nothing"}`)),
    waiting.length > 0 && el("p", el("strong", `Needs a restart: ${waiting.join(", ")}.`)),
  ];
}

function inBrief(value) {
  if (value === null) return el("span.muted", "Not set");
  if (value === "(hidden)") return el("span.muted", "Hidden");
  const text = JSON.stringify(value);
  if (typeof value !== "string" && typeof value !== "object") return text;
  return el("bdi", text.length > WIDEST_VALUE ? `${text.slice(0, WIDEST_VALUE)}…` : text);
}

const OUTCOME_COLUMNS = [
  ["Node", ({ name }) => name],
  ["Outcome", (node) => [el("strong", OUTCOMES[node.outcome]), details(node)]],
];
const SETTING_COLUMNS = [
  ["Setting", ({ name }) => name.split(/(?<=[._])/).map((part) => [part, el("wbr")])],
  ["Value", ({ value }) => inBrief(value)],
  ["Source", ({ source }) => el("bdi", source)],
  ["Changes at", ({ reloadable }) => (reloadable ? "A reload" : "A restart"), "extra"],
];

export default function settingsSection({ admin, signal }) {
  const outcomes = el("div", { role: "status" });
  const all = el("input", { type: "checkbox", onchange: () => view.refresh() });
  function draw({ name, settings, needs_restart: waiting }) {
    const shown = settings.filter(({ source }) => all.checked || source !== "default");
    return [
      el("p.hint", `As ${name} has them.`),
      waiting.length > 0 && warning(`These wait for a restart: ${waiting.join(", ")}.`),
      table("Settings", SETTING_COLUMNS, shown, (one) => one.name),
    ];
  }
  const load = () => admin("GET", "api/v1/settings");
  const view = liveView({ what: "the settings", ms: 5000, signal, load, draw });
  async function reload() {
    patch(outcomes);
    const { nodes } = await admin("POST", "api/v1/reload");
    patch(outcomes, table("Outcomes", OUTCOME_COLUMNS, nodes));
    view.refresh();
  }
  const hint =
    "Every node reads its settings file again, and no game is interrupted." +
    " A node whose file is bad keeps the settings that it has.";
  const button = el("button.button.primary", "Reload every node");
  return [
    el("section.stack", el("h2", "Reload"), form(reload, el("p.hint", hint), button), outcomes),
    el(
      "section.stack",
      el("header.heading", el("h2", "Settings"), el("label.row", all, "Show the defaults too")),
      view.node,
    ),
  ];
}
