// The audit log: who has changed what, or tried to.

import { el } from "../lib/dom.js";
import { capital, spaced } from "../lib/words.js";
import { field } from "../parts/forms.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState } from "../parts/states.js";
import { table } from "../parts/table.js";

const PARTS = [
  ["", "Everything"],
  ["operators", "Operators' changes"],
  ["public", "Others' changes"],
  ["refusals", "Refusals"],
];
const TO_THE_SECOND = { dateStyle: "short", timeStyle: "medium" };

function who({ by: { kind, id, name }, address }) {
  const text = kind === "admin" ? "Admin" : `${capital(kind)} ${name || id}`;
  return [el("bdi", text), el("div.hint", el("bdi", address))];
}

function what({ action, path, detail }) {
  const subject = `${path.replace("/api/v1/", "")} ${detail}`.trim();
  return [capital(spaced(action)), el("div.hint", el("bdi", subject))];
}

function outcome({ outcome: word, status }) {
  return word === "done" || !status ? capital(word) : `${capital(word)} (${status})`;
}

const COLUMNS = [
  ["When", ({ at }) => new Date(at).toLocaleString(undefined, TO_THE_SECOND)],
  ["Who", who],
  ["What", what],
  ["Outcome", outcome],
];

function entriesView(admin, signal, only) {
  const query = (cursor) =>
    new URLSearchParams(Object.entries({ only, cursor }).filter(([, value]) => value));
  return pagedView({
    what: "the audit log",
    labels: ["Newer", "Older"],
    signal,
    load: (cursor) => admin("GET", `api/v1/audit?${query(cursor)}`),
    draw: ({ entries }, pager) => [
      entries.length
        ? table("Audit log", COLUMNS, entries, ({ id }) => id)
        : emptyState("No entries", "Each change appears here as it is made."),
      pager,
    ],
  });
}

export default function auditSection({ admin, signal }) {
  const holder = el("div.audit");
  let shown = null;
  function show(only) {
    shown?.abort();
    shown = new AbortController();
    holder.replaceChildren(entriesView(admin, AbortSignal.any([signal, shown.signal]), only).node);
  }
  const choice = el(
    "select",
    { onchange: () => show(choice.value) },
    PARTS.map(([value, label]) => el("option", { value }, label)),
  );
  show("");
  const heading = el("header.heading", el("h2", "Audit log"), field("Show", choice));
  return el("section.stack", heading, holder);
}
