// #/account/GAME/SEAT: what one bot was sent in a match, what it answered, and what came of that.

import { competitionHeader } from "../competition/common.js";
import { requestCommand } from "../competition/request.js";
import { get } from "../lib/api.js";
import { el } from "../lib/dom.js";
import { number, sentence, spaced } from "../lib/words.js";
import { icon } from "../parts/icons.js";
import { seatChip } from "../parts/scores.js";
import { emptyState, liveView } from "../parts/states.js";
import { table } from "../parts/table.js";

const PAGE_SIZE = 50;
const NOT_ASKED = "No request was sent to this bot in this match.";

function whatHappened({ counted, explanation, request, command }) {
  const mark = {
    class: counted ? "good" : "bad",
    role: "img",
    "aria-label": counted ? "Counted" : "Did not count",
  };
  if (!request) return el("span.muted", sentence(explanation));
  const picture = request.map?.map((row) => row.join(" ")).join("\n");
  return el(
    "details",
    el("summary", el("span", mark, icon(counted ? "check" : "cross")), " ", sentence(explanation)),
    picture && el("pre.picture", picture),
    requestCommand(command),
  );
}

export default function accountPage(root, route, signal) {
  const [game = "none", seat = route.query.get("seat") ?? "A"] = route.parts;
  const header = competitionHeader(null);
  let cursors = [];
  const columns = [
    [
      "Tick",
      ({ tick }) => el("a", { href: `#/replay/${game}?tick=${tick}` }, number(tick)),
      "numeric",
    ],
    ["What happened", whatHappened],
    ["Reply", ({ reply }) => (reply ? el("code.said", reply) : null), "reply"],
    ["Time", ({ ms }) => (ms === null ? null : `${number(ms)} ms`), "numeric extra"],
    ["Score", ({ score }) => number(score), "numeric extra"],
  ];
  function turnTo(pages) {
    cursors = pages;
    view.refresh();
  }
  function draw({ name, outcomes, ticks, next }) {
    const turn = (label, pages) =>
      el("button.button.small", { disabled: !pages, onclick: () => turnTo(pages) }, label);
    const tally = Object.entries(outcomes).filter(([, times]) => times);
    return [
      el(
        "div.row",
        el("h2", seatChip(seat), " ", el("bdi", name)),
        tally.map(([outcome, times]) => el("span.tag", `${number(times)} ${spaced(outcome)}`)),
      ),
      ticks.length
        ? table("Ticks", columns, ticks, (row) => `tick ${row.tick}`)
        : emptyState("No such ticks", onlyProblems.checked ? "Every move counted." : NOT_ASKED),
      el(
        "div.row.pager",
        turn("Earlier", cursors.length ? cursors.slice(0, -1) : null),
        turn("Later", next && [...cursors, next]),
      ),
    ];
  }
  const onlyProblems = el("input", { type: "checkbox", onchange: () => turnTo([]) });
  const query = () => ({
    limit: PAGE_SIZE,
    cursor: cursors.at(-1),
    only: onlyProblems.checked && "problems",
  });
  async function load() {
    const path = `api/v1/games/${game}`;
    const ticks = get(`${path}/players/${encodeURIComponent(seat)}/ticks`, query());
    const [account, played] = await Promise.all([ticks, get(path)]);
    header.showGame(played.game);
    return account;
  }
  const view = liveView({ what: "the match", ms: 60_000, signal, load, draw });
  const tools = el(
    "div.heading",
    el("label.row", onlyProblems, "Only moves that did not count"),
    el("a.button.small", { href: `#/replay/${game}` }, icon("play"), "Replay"),
  );
  root.append(header.node, el("div.stack", tools, view.node));
}
