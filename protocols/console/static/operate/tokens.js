// The tokens of a team. A new one's key is shown once, and is kept nowhere.

import { ApiError, refusal } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { sentence } from "../lib/words.js";
import { copyable } from "../parts/copying.js";
import { cancelButton, confirmThen, field, form, openDialog } from "../parts/forms.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState, toast } from "../parts/states.js";
import { table } from "../parts/table.js";
import { expiry, expiryField, lifetime } from "./expiry.js";

const TOKENS = "api/v1/tokens";

function showKey({ token, key }) {
  openDialog(`The key of ${token.name}`, (close) =>
    el(
      "div.stack",
      el("p", "Copy it now: it is not shown again."),
      copyable("Key", key),
      el("button.button", { onclick: close }, "Close"),
    ),
  );
}

async function askForToken(admin, onCreated) {
  const own = await admin("GET", `${TOKENS}/me`);
  const choice = ([scope, purpose]) =>
    el(
      "label.choice",
      el("input", { type: "checkbox", name: scope }),
      el("span", el("code", scope), " ", el("span.hint", purpose)),
    );
  openDialog("New token", (close) => {
    async function submit(values) {
      const scopes = Object.keys(own.scopes).filter((scope) => values[scope]);
      if (!scopes.length) throw new ApiError(400, "choose at least one scope");
      const body = { name: values.name, scopes, expires_in_s: lifetime(values) };
      const made = await admin("POST", TOKENS, body);
      close();
      showKey(made);
      onCreated();
    }
    const name = el("input", { name: "name", required: true, maxlength: 100 });
    return form(
      submit,
      [
        field("Name", name, "Who or what will use it. The audit log shows it."),
        expiryField(own.expires_at ? "When yours does" : "Never"),
        el("fieldset.choices", el("legend", "Scopes"), Object.entries(own.scopes).map(choice)),
      ],
      [cancelButton(close), el("button.button.primary", "Create the token")],
    );
  });
}

export default function tokensSection({ admin, signal }) {
  function revoke({ id, name }) {
    confirmThen({
      title: `Revoke ${name}?`,
      text: "Its key stops working at once. Tokens that it has made stay.",
      verb: "Revoke the token",
      async act() {
        await admin("DELETE", `${TOKENS}/${id}`);
        toast(`${name} is revoked`);
        view.refresh();
      },
    });
  }
  const revokeButton = (token) =>
    el(
      "button.button.small.danger",
      { onclick: () => revoke(token), "aria-label": `Revoke ${token.name}` },
      "Revoke",
    );
  const columns = [
    ["Name", ({ name }) => el("bdi", name)],
    ["Scopes", ({ scopes }) => scopes.join(", ")],
    ["Expires", (token) => (token.expired ? "Expired" : expiry(token)), "extra"],
    ["Made by", (token) => el("bdi", token.created_by), "extra"],
    [el("span.unseen", "Actions"), revokeButton, "numeric"],
  ];
  const byName = (one, other) => one.name.localeCompare(other.name);
  const view = pagedView({
    what: "the tokens",
    labels: ["Previous", "Next"],
    signal,
    load: (cursor) => admin("GET", cursor ? `${TOKENS}?cursor=${cursor}` : TOKENS),
    draw: ({ tokens }, pager) => [
      tokens.length
        ? table("Tokens", columns, tokens.sort(byName), ({ id }) => id)
        : emptyState("No tokens", "Give each person or program a token with just what it needs."),
      pager,
    ],
  });
  const onclick = () =>
    askForToken(admin, view.refresh).catch((error) => toast(sentence(refusal(error).message)));
  const add = el("button.button.primary", { onclick }, "New token");
  return el("section.stack", el("header.heading", el("h2", "Tokens"), add), view.node);
}
