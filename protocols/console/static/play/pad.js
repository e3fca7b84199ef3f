// Buttons for thumbs, and the legend of keys for everyone else.

import { el } from "../lib/dom.js";
import { icon } from "../parts/icons.js";

const NAMES = [
  ["Up and left", "Up", "Up and right"],
  ["Left", "", "Right"],
  ["Down and left", "Down", "Down and right"],
];

/** A button that tells when it goes down and comes up, by finger, mouse or keyboard. */
export function padButton(attributes, onDown, onUp, ...content) {
  const events = {
    onpointerdown(event) {
      event.preventDefault();
      onDown();
    },
    onpointerup: onUp,
    onpointerleave: onUp,
    onpointercancel: onUp,
    oncontextmenu: (event) => event.preventDefault(),
    onclick(event) {
      if (event.pointerType) return;
      onDown();
      onUp?.();
    },
  };
  return el("button", { ...attributes, ...events }, content);
}

/** `steps` lists the ways that one can go, each as [x, y]. */
export function directionPad(steps, onDown, onUp) {
  const button = ([x, y]) => {
    const place = { "--x": x + 2, "--y": y + 2, "--turn": `${Math.atan2(x, -y)}rad` };
    const attributes = { ...place, "aria-label": NAMES[y + 1][x + 1] };
    return padButton(
      attributes,
      () => onDown([x, y]),
      () => onUp([x, y]),
      icon("arrow"),
    );
  };
  return el("div.directions", steps.map(button));
}

export function legend(...entries) {
  const entry = ([keys, meaning]) => [
    el(
      "dt",
      keys.map((key) => el("kbd", key)),
    ),
    el("dd", meaning),
  ];
  return el("dl.legend", entries.map(entry));
}

export function stat(label, ...value) {
  return el("div.stat", el("span.label", label), el("strong", value));
}
