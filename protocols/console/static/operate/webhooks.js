// The webhooks, with how their deliveries go.

import { ApiError } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { capital, count, number, sentence, when } from "../lib/words.js";
import { copyable } from "../parts/copying.js";
import { cancelButton, confirmThen, field, form, openDialog } from "../parts/forms.js";
import { icon } from "../parts/icons.js";
import { emptyState, liveView, toast } from "../parts/states.js";
import { table } from "../parts/table.js";

const WEBHOOKS = "api/v1/webhooks";
const TYPES = [
  "game.created",
  "game.ended",
  "player.joined",
  "player.left",
  "tournament.ended",
  "overload.started",
  "overload.ended",
];

const checkbox = (name, label, checked) =>
  el("label.choice", el("input", { type: "checkbox", name, checked }), label);

function showSecret({ webhook, secret }) {
  openDialog("The webhook's secret", (close) =>
    el(
      "div.stack",
      el("p", `${webhook.receiver} needs this to check signatures. It is not shown again.`),
      copyable("Secret", secret),
      el("button.button.primary", { onclick: close }, "Done"),
    ),
  );
}

function askForWebhook(admin, refresh) {
  const url = el("input", { name: "url", type: "url", required: true, autocomplete: "off" });
  openDialog("New webhook", (close) => {
    async function submit(values) {
      const events = TYPES.filter((type) => values[type]);
      if (!events.length) throw new ApiError(400, "choose at least one event");
      const body = { url: values.url, events, private: Boolean(values.private) };
      const created = await admin("POST", WEBHOOKS, body);
      close();
      refresh();
      showSecret(created);
    }
    const fields = [
      field("URL", url, "Each event is posted there as signed JSON."),
      el(
        "fieldset.choices",
        el("legend", "Events"),
        TYPES.map((type) => checkbox(type, el("code", type), type === "game.ended")),
      ),
      checkbox("private", "Send private games' events too", false),
    ];
    return form(submit, fields, [cancelButton(close), el("button.button.primary", "Add")]);
  });
}

function receiver(webhook) {
  const events = webhook.events.length === TYPES.length ? "All events" : webhook.events.join(", ");
  const privately = webhook.private ? "; private games too" : "";
  return [el("div", webhook.receiver), el("small", events, privately)];
}

function health({ state, failures, last_error, failed_at, retry_at }) {
  const lines = [
    failures > 0 && `${count(failures, "failure")} in a row.`,
    last_error && `${when(new Date(failed_at))}: ${sentence(last_error)}`,
    retry_at && `Next try at ${new Date(retry_at).toLocaleTimeString()}.`,
  ];
  const pill = { "data-state": state === "active" ? "running" : "failed" };
  return [
    el("span.pill", pill, capital(state)),
    lines.map((line) => line && el("div", el("small", line))),
  ];
}

export default function webhooksSection({ admin, signal }) {
  function remove(webhook) {
    const onclick = () =>
      confirmThen({
        title: `Delete the webhook to ${webhook.receiver}?`,
        text: "Events that wait for it are not sent.",
        verb: "Delete the webhook",
        async act() {
          await admin("DELETE", `${WEBHOOKS}/${webhook.id}`);
          toast("The webhook is deleted");
          view.refresh();
        },
      });
    return el("button.button.small.danger", { onclick }, "Delete");
  }
  const columns = [
    ["Receiver", receiver],
    ["State", health],
    ["Waiting", (one) => number(one.waiting), "numeric extra"],
    ["Delivered", (one) => number(one.delivered), "numeric extra"],
    ["Dropped", (one) => number(one.dropped), "numeric extra"],
    [el("span.unseen", "Actions"), remove],
  ];
  const view = liveView({
    what: "the webhooks",
    signal,
    load: () => admin("GET", WEBHOOKS),
    draw: ({ webhooks }) =>
      webhooks.length
        ? table("Webhooks", columns, webhooks, (one) => one.id)
        : emptyState("No webhooks", "A webhook posts events to a program of yours."),
  });
  const add = { onclick: () => askForWebhook(admin, view.refresh) };
  const tools = el("button.button.primary", add, icon("plus"), "New webhook");
  return el("section.stack", el("header.heading", el("h2", "Webhooks"), tools), view.node);
}
