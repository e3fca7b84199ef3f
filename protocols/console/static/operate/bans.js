// The bans in force, and the dialogs that add one.

import { ApiError } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { confirmThen, field } from "../parts/forms.js";
import { pagedView } from "../parts/paged-view.js";
import { emptyState, toast } from "../parts/states.js";
import { table } from "../parts/table.js";
import { expiry, expiryField, lifetime } from "./expiry.js";

const BANS = "api/v1/bans";
const PLAYER_ID = /^[0-9a-f]{12}$/;

const subject = ({ player, address }) => address ?? `player ${player}`;

/** `who` is a field whose control is named `address`, though it may hold a player's id. */
function askForBan(admin, title, who, onAdded) {
  const reason = el("input", { name: "reason", maxlength: 200 });
  confirmThen({
    title,
    text: "They are removed from live games, and kept out.",
    verb: "Ban",
    fields: [who, field("Reason", reason, "The banned are told it."), expiryField()],
    async act(values) {
      const text = values.address.trim();
      const ban = await admin("POST", BANS, {
        [PLAYER_ID.test(text) ? "player" : "address"]: text,
        reason: values.reason,
        expires_in_s: lifetime(values),
      });
      toast(`Banned ${subject(ban)}`);
      onAdded();
    },
  });
}

export async function askToBan({ admin, game, onRemoved }, { id, name }) {
  const { clients } = await admin("GET", `api/v1/games/${game.id}/clients`);
  const client = clients.find((one) => one.seat === id && one.name === name);
  if (!client) throw new ApiError(409, `${name} has left, or is a bot that no ban reaches`);
  const { player, address } = client;
  const choice = el(
    "select",
    { name: "address" },
    player && el("option", { value: player }, `The player ${player}`),
    address && el("option", { value: address }, `Everyone at ${address}`),
  );
  askForBan(admin, `Ban ${name}?`, field("Who", choice), onRemoved);
}

export default function bansSection({ admin, signal }) {
  function lift(ban) {
    confirmThen({
      title: `Lift the ban of ${subject(ban)}?`,
      text: "They can play again at once, unless another ban covers them.",
      verb: "Lift the ban",
      async act() {
        await admin("DELETE", `${BANS}/${ban.id}`);
        toast("The ban is lifted");
        view.refresh();
      },
    });
  }
  const liftButton = (ban) =>
    el(
      "button.button.small",
      { onclick: () => lift(ban), "aria-label": `Lift the ban of ${subject(ban)}` },
      "Lift",
    );
  const banned = (ban) =>
    ban.player
      ? el("a", { href: `#/profile/${ban.player}` }, subject(ban))
      : el("bdi", ban.address);
  const columns = [
    ["Banned", banned],
    ["Reason", ({ reason }) => el("bdi", reason)],
    ["Expires", expiry, "extra"],
    ["By", (ban) => el("bdi", ban.created_by), "extra"],
    [el("span.unseen", "Actions"), liftButton, "numeric"],
  ];
  const view = pagedView({
    what: "the bans",
    labels: ["Newer", "Older"],
    signal,
    load: (cursor) => admin("GET", cursor ? `${BANS}?cursor=${cursor}` : BANS),
    draw: ({ bans }, pager) => [
      bans.length
        ? table("Bans", columns, bans, ({ id }) => id)
        : emptyState("No bans", "To ban someone who is playing, open their game's Players."),
      pager,
    ],
  });
  function onclick() {
    const input = el("input", { name: "address", required: true, maxlength: 100 });
    const hint = "A player's id, an IP address, or a network such as 192.0.2.0/24.";
    askForBan(admin, "New ban", field("Who", input, hint), view.refresh);
  }
  const add = el("button.button.primary", { onclick }, "New ban");
  return el("section.stack", el("header.heading", el("h2", "Bans"), add), view.node);
}
