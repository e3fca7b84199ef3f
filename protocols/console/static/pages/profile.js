// #/profile, and #/profile/ID for anyone's

import { ApiError, refusal } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { ensurePlayer, playerKey } from "../lib/player.js";
import { sentence } from "../lib/words.js";
import { emptyState, loadingState } from "../parts/states.js";
import { careerView } from "../players/career.js";
import { playersHeader } from "../players/common.js";
import { ownPlayerCards, useKeyButton } from "../players/own-player.js";

const reopen = () => dispatchEvent(new Event("hashchange"));

function noPlayer({ message, status }) {
  const again = el("button.button.small", { onclick: reopen }, "Try again");
  const title = status && status < 500 ? "You are playing anonymously" : "No profile to show";
  return emptyState(title, sentence(message), useKeyButton(reopen), again);
}

export default async function profilePage(root, { parts: [id] }, signal) {
  if (id) {
    const heading = ({ name }) => el("h2", el("bdi", name), " ", el("small", id.slice(0, 6)));
    root.append(playersHeader("Player"), careerView({ who: id, heading, signal }));
    return;
  }
  const waiting = loadingState("your profile");
  root.append(playersHeader("Your profile"), waiting);
  const player = await ensurePlayer().catch(refusal);
  if (signal.aborted) return;
  if (player instanceof ApiError) return waiting.replaceWith(noPlayer(player));
  const career = careerView({ who: "me", key: playerKey(), signal });
  waiting.replaceWith(el("div.split", career, ownPlayerCards(player, reopen)));
}
