import { el } from "../lib/dom.js";

/**
 * A column is `[heading, cell(row), classes]`. The class `numeric` aligns numbers, and `extra`
 * marks a column that a phone leaves out.
 */
export function table(label, columns, rows, keyOf) {
  const heading = ([text, , classes]) => el("th", { scope: "col", class: classes }, text);
  const line = (row) =>
    el(
      "tr",
      { "data-key": keyOf?.(row) },
      columns.map(([, cell, classes]) => el("td", { class: classes }, cell(row))),
    );
  const head = el("thead", el("tr", columns.map(heading)));
  return el("div.scrolls", el("table", { "aria-label": label }, head, el("tbody", rows.map(line))));
}
