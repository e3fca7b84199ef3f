// The live charts. The server reports running totals, and each point is their growth since the last.

import { el, svg } from "../lib/dom.js";
import { number } from "../lib/words.js";

const MOST_POINTS = 180;
const FEWEST_POINTS = 20; // The time axis starts this short, so a new chart is not all blank.
const LATENESS_OVER_POINTS = 5;

const sum = (table) => Object.values(table).reduce((total, value) => total + value, 0);

function breakdown(table) {
  const parts = Object.entries(table).filter(([, value]) => value > 0);
  return parts.map(([name, value]) => `${number(value)} ${name}`).join(", ") || "None";
}

/** The bound of the bucket that holds the 99th percentile. Null if there were no ticks. */
function latenessMs(before, after) {
  const grown = (bound) => after[bound] - (before[bound] ?? 0);
  if (!(grown("+Inf") > 0)) return null;
  const bounds = Object.keys(after).filter((bound) => bound !== "+Inf");
  bounds.sort((one, other) => one - other);
  return 1000 * (bounds.find((bound) => grown(bound) >= 0.99 * grown("+Inf")) ?? bounds.at(-1));
}

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 5, 10].find((step) => step * unit >= value) * unit;
}

export class Charts {
  #readings = [];
  #points = [];

  add(overview) {
    const now = { ...overview, at: performance.now() / 1000 };
    const last = this.#readings.at(-1);
    // Totals start again with a process, so growth across a restart means nothing.
    if (last && (last.processes !== now.processes || last.cpu_s > now.cpu_s)) this.#readings = [];
    const [oldest, latest] = [this.#readings[0], this.#readings.at(-1)];
    this.#points.push({
      at: now.at,
      games: sum(now.games),
      connections: sum(now.connections),
      lateness: oldest ? latenessMs(oldest.lateness, now.lateness) : null,
      cpu: latest ? (100 * (now.cpu_s - latest.cpu_s)) / (now.at - latest.at) : null,
      memory: now.memory_bytes / 2 ** 20,
    });
    this.#points = this.#points.slice(-MOST_POINTS);
    this.#readings = [...this.#readings, now].slice(-LATENESS_OVER_POINTS);
  }

  draw() {
    const { games, connections, processes } = this.#readings.at(-1);
    const across = processes > 1 ? `, over ${processes} processes` : "";
    return [
      this.#chart("games", "Live games", "", breakdown(games)),
      this.#chart("connections", "Connections", "", breakdown(connections)),
      this.#chart("lateness", "Tick lateness", " ms", "At most, for 99% of ticks"),
      this.#chart("cpu", "CPU", "%", `Of one core${across}`),
      this.#chart("memory", "Memory", " MiB", `Resident${across}`),
    ];
  }

  #chart(name, title, unit, note) {
    const latest = this.#points.at(-1);
    const known = this.#points.filter((point) => point[name] !== null);
    const top = roundUp(Math.max(5, ...known.map((point) => point[name])));
    const spanS = Math.max(FEWEST_POINTS, latest.at - this.#points[0].at);
    const x = (point) => (100 - (100 * (latest.at - point.at)) / spanS).toFixed(2);
    const trace = known.map((point) => `${x(point)} ${100 - (100 * point[name]) / top}`).join("L");
    const words = (value) => (value === null ? "–" : `${number(Math.round(value))}${unit}`);
    const label = `${title} over the last ${Math.round(spanS)} seconds, on a scale to ${words(top)}`;
    return el(
      "figure.card.chart",
      el("figcaption.label", title),
      el("strong", words(latest[name])),
      el("small", note),
      el("div.scale", el("span", words(top))),
      svg(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
        svg("path.rules", { d: "M0 0H100M0 50H100M0 100H100" }),
        known.length > 0 && [
          svg("path.area", { d: `M${trace}V100H${x(known[0])}z` }),
          svg("path.trace", { d: `M${trace}` }),
        ],
      ),
      el("div.scale", el("span", `${Math.round(spanS)} s ago`), el("span", "now")),
    );
  }
}
