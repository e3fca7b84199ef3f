// #/match/KIND, #/match/KIND/party and #/match/KIND?party=CODE&size=N

import { ApiError, get, poll, refusal } from "../lib/api.js";
import { el, patch, setTitle } from "../lib/dom.js";
import { keepInvitation } from "../lib/invitations.js";
import { kindOf } from "../lib/kinds.js";
import { ensurePlayer, playerKey } from "../lib/player.js";
import { waitInQueue } from "../lib/queueing.js";
import { playerName, thisTab } from "../lib/storage.js";
import { count, sentence } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { poster } from "../parts/posters.js";
import { warning } from "../parts/states.js";
import { sharing } from "../play/sharing.js";

const COUNT_EVERY_MS = 3000;

const toLobby = (label) => el("a.button", { href: "#/" }, label);
const heading = (text) => el("h1", { "aria-live": "polite" }, text);

function clock(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

function outlook(queue, waitedS) {
  const left = Math.ceil(queue.fill_after_s - waitedS);
  const full = `A full match has ${count(queue.players, "player")}.`;
  if (queue.fewest_players === queue.players) return full;
  const when = left > 0 ? `In ${count(left, "second")}` : "Now";
  return queue.fewest_players > 1
    ? `${full} ${when}, ${queue.fewest_players} will do.`
    : `${full} ${when}, it starts with whoever is here, and bots.`;
}

function members({ size, names }) {
  const seat = (_, at) =>
    at < names.length
      ? el("li", icon("check"), el("span", names[at]))
      : el("li.muted", icon("clock"), el("span", "Not here yet"));
  return el("ul.party", { "aria-label": "Your party" }, Array.from({ length: size }, seat));
}

function waitingView(kind, place, queue) {
  const { state, party } = place;
  if (state === "gathering") {
    return [
      heading("Waiting for your friends"),
      el("p", "The search starts once all of you are here, and you will be in the same game."),
      members(party),
      el("div.row", toLobby("Cancel")),
    ];
  }
  if (state === "playing") {
    return [
      heading("You are still in a match"),
      el("p", "The search starts once that game ends, or you leave it."),
      el("div.row", toLobby("Cancel")),
    ];
  }
  const withFriends = { href: `#/match/${kind.name}/party` };
  return [
    heading("Finding a match"),
    el("p.waited", { role: "timer" }, el("span.spinner"), clock(place.waited_s)),
    queue && el("p", outlook(queue, place.waited_s)),
    queue && el("p", `${count(Math.max(1, queue.waiting), "person", "people")} in the queue`),
    party && members(party),
    el(
      "div.row",
      toLobby("Cancel"),
      !party &&
        queue?.players > 1 &&
        el("a.button", withFriends, icon("friends"), "Queue with friends"),
    ),
  ];
}

function stopped(why, again) {
  const button = el("button.button.primary", { onclick: again }, "Try again");
  return [
    heading("No match"),
    el("p", sentence(why)),
    el("div.row", button, toLobby("Go to the lobby")),
  ];
}

async function choosePartySize(kind, view) {
  const queue = await get(`api/v1/queues/${kind.name}`).catch(refusal);
  if (queue instanceof ApiError) {
    return patch(
      view,
      stopped(queue.message, () => choosePartySize(kind, view)),
    );
  }
  const code = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36).padStart(13, "0");
  const choice = (_, at) => {
    const href = `#/match/${kind.name}?party=${code}&size=${at + 2}`;
    return el("a.button.primary", { href }, `${at + 2} of us`);
  };
  patch(
    view,
    heading("Queue with friends"),
    el("p", "How many are you, counting yourself? You will get a link to send to the others."),
    el("div.row", Array.from({ length: queue.players - 1 }, choice)),
    el("div.row", toLobby("Cancel")),
  );
}

function takeSeat(kind, { id, invitation }) {
  keepInvitation(id, invitation);
  thisTab.set(`matched.${id}`, "yes");
  location.replace(`#/play/${kind.name}/${id}`); // So that Back does not queue again.
}

async function search(kind, query, view, trouble, signal) {
  patch(view, heading("Finding a match"), el("span.spinner"), el("div.row", toLobby("Cancel")));
  const party = query.has("party") && {
    party: query.get("party"),
    party_size: Number(query.get("size")) || 0,
  };
  let [queue, place] = [null, null];
  const link = party && sharing(location.hash); // It fills itself in, so it is never patched.
  function draw() {
    if (place) patch(view, waitingView(kind, place, queue));
    if (link && place?.state !== "gathering") link.remove();
    else if (link && !link.isConnected) view.after(link);
  }
  const done = new AbortController();
  poll({
    ms: COUNT_EVERY_MS,
    signal: AbortSignal.any([signal, done.signal]),
    load: () => get(`api/v1/queues/${kind.name}`),
    show(answer) {
      queue = answer;
      draw();
    },
    fail() {},
  });
  await ensurePlayer().catch(refusal); // With no player, one queues anonymously.
  const last = await waitInQueue({
    kind: kind.name,
    token: playerKey(),
    body: { name: playerName(), ...party },
    signal,
    show(answer) {
      place = answer;
      patch(trouble);
      draw();
    },
    fail: ({ message }) => patch(trouble, warning(`${sentence(message)} Trying again…`)),
  });
  done.abort();
  if (link) link.remove();
  if (signal.aborted) return;
  patch(trouble);
  if (last.match) return takeSeat(kind, last.match);
  const again = () => search(kind, query, view, trouble, signal);
  patch(view, stopped(last.detail ?? last.message, again));
}

export default function matchPage(root, { parts: [name = "", step], query }, signal) {
  const [kind, view, trouble] = [kindOf(name), el("div.stack"), el("div")];
  setTitle(`Find a match of ${kind.title}`);
  const about = kind.isInstalled && [poster(kind), el("p.label", kind.title)];
  root.append(el("section.card.queue", about, trouble, view));
  if (!(kind.canBePlayed && kind.has_queue)) {
    patch(view, heading("This game has no queue"), el("div.row", toLobby("Go to the lobby")));
  } else if (step === "party") choosePartySize(kind, view);
  else search(kind, query, view, trouble, signal);
}
