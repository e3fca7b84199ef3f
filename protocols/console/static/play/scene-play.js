// Plays any game over the stock WebSocket wire. All that is shown comes from the seat's own scenes.

import { readControls } from "../boards/scene.js";
import { getGame } from "../lib/api.js";
import { el, patch } from "../lib/dom.js";
import { playCue } from "../lib/sound.js";
import { playerName } from "../lib/storage.js";
import { sentence } from "../lib/words.js";
import { copyable, copyText, linkTo } from "../parts/copying.js";
import { icon } from "../parts/icons.js";
import { warning } from "../parts/states.js";
import { SceneControls } from "./scene-controls.js";
import { Seat } from "./seat.js";

const LEAVE = JSON.stringify({ leave: true });
const LONGEST_TICK_MS = 500; // The wire does not say, so steps are timed by the views' arrival.

export function playFromScenes(kind, panel, game, signal) {
  const [refusal, invitation] = [el("div.refusal"), el("div.invitation")];
  const onclick = () => seat.send(LEAVE);
  const leave = el("button.button.small", { onclick, disabled: true }, "Leave the game");
  const controls = new SceneControls({
    signal,
    isRealTime: kind.is_real_time,
    send(action) {
      patch(refusal);
      seat.send(JSON.stringify({ action }));
    },
  });
  let [state, link, canAct] = [null, null, true];

  const handlers = {
    seat({ game: id, seat: me }) {
      seat.granted(id);
      panel.me = me;
      panel.name(kind.name, id);
      panel.setScenery({ kind: kind.name, terrain: [], tick_ms: LONGEST_TICK_MS });
      leave.disabled = false;
      invite(id);
    },
    view(view) {
      if (view.can_act && !canAct && state === "running" && !kind.is_real_time) playCue("turn");
      [state, canAct] = [view.state, view.can_act];
      panel.show(view);
      controls.show(readControls(view.scene), view.tick, state !== "paused");
      sayState();
    },
    error({ error }) {
      playCue("refused");
      patch(refusal, warning(sentence(error)));
    },
    end: ({ text }) => seat.dismissed(text),
  };

  const seat = new Seat({
    kind: kind.name,
    game,
    panel,
    signal,
    query: { name: playerName(), scenes: 1 },
    farewell: LEAVE,
    onMessage(text) {
      const message = JSON.parse(text);
      handlers[message.type]?.(message);
    },
    onDrop() {
      controls.disable();
      leave.disabled = true;
    },
    onOver() {
      for (const part of [controls.node, refusal, invitation, leave]) part.remove();
    },
  });

  function sayState() {
    const copy = { onclick: () => copyText(link) };
    const button =
      link &&
      el("button.button.small.primary.invitation", copy, icon("copy"), "Copy the invitation");
    panel.sayState(state, button && [button]);
  }

  async function invite(id) {
    const shown = await getGame(id).catch(() => null);
    if (!shown || !seat.isHeld) return;
    link = shown.endpoints.websocket ? linkTo(`#/play/${kind.name}/${id}`) : null;
    const href = `#/play/${kind.name}/new`;
    patch(
      invitation,
      link
        ? copyable("Invite friends", link)
        : el("a.button", { href }, icon("friends"), "Start a game with friends"),
    );
    sayState();
  }

  panel.under.append(controls.node, refusal);
  panel.aside.append(el("p.hint", kind.description), invitation, el("div", leave));
}
