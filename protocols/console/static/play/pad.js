// Buttons for thumbs, and the legend of keys for everyone else.

import { el } from "../lib/dom.js";
import { icon } from "../parts/icons.js";

const NAMES = [
  ["Up and left", "Up", "Up and right"],
  ["Left", "", "Right"],
  ["Down and left", "Down", "Down and right"],
];

const DEAD_ZONE = 0.1; // Of the pad's width, around its middle.

/** For a keyboard or a screen reader, which click with no pointer. */
const clickAsTap = (onDown, onUp) => (event) => {
  if (event.detail) return;
  onDown(event);
  onUp?.(event);
};

/**
 * A button that tells when it goes down and comes up, by finger, mouse or keyboard. A thumb can
 * slide from one to another if both have `data-slides`.
 */
export function padButton(attributes, onDown, onUp, ...content) {
  const slides = attributes["data-slides"];
  const events = {
    onpointerdown(event) {
      event.preventDefault();
      if (slides) event.target.releasePointerCapture(event.pointerId);
      // A touch has already entered the button.
      if (!slides || event.pointerType === "mouse") onDown(event);
    },
    onpointerenter: (event) => slides && event.buttons && onDown(event),
    onpointerup: onUp,
    onpointerleave: onUp,
    onpointercancel: onUp,
    oncontextmenu: (event) => event.preventDefault(),
    onclick: clickAsTap(onDown, onUp),
  };
  return el("button", { ...attributes, ...events }, content);
}

/**
 * `steps` lists the ways that one can go, each as [x, y]. The one held is that nearest to the
 * thumb's bearing from the middle, so a thumb may slide, and may stray past the pad's edge.
 */
export function directionPad(steps, onDown, onUp) {
  const held = new Map(); // Steps, by pointer.
  const buttons = steps.map((step) => {
    const [x, y] = step;
    const place = { "--x": x + 2, "--y": y + 2, "--turn": `${Math.atan2(x, -y)}rad` };
    const onclick = clickAsTap(
      () => onDown(step),
      () => onUp(step),
    );
    return el("button", { ...place, "aria-label": NAMES[y + 1][x + 1], onclick }, icon("arrow"));
  });

  function stepUnder({ clientX, clientY }) {
    const { left, top, width, height } = pad.getBoundingClientRect();
    const [across, down] = [clientX - left - width / 2, clientY - top - height / 2];
    if (Math.hypot(across, down) < width * DEAD_ZONE) return null;
    const nearness = ([x, y]) => (x * across + y * down) / Math.hypot(x, y);
    return steps.reduce((best, step) => (nearness(step) > nearness(best) ? step : best));
  }
  function hold(pointer, step) {
    const before = held.get(pointer);
    held.set(pointer, step);
    if (step === before) return;
    if (before) onUp(before);
    if (step) onDown(step);
    for (const [index, one] of steps.entries()) {
      buttons[index].classList.toggle("held", [...held.values()].includes(one));
    }
  }
  function lift({ pointerId }) {
    hold(pointerId, null);
    held.delete(pointerId);
  }
  const events = {
    onpointerdown(event) {
      event.preventDefault();
      pad.setPointerCapture(event.pointerId);
      hold(event.pointerId, stepUnder(event));
    },
    onpointermove: (event) => held.has(event.pointerId) && hold(event.pointerId, stepUnder(event)),
    onpointerup: lift,
    onpointercancel: lift,
    oncontextmenu: (event) => event.preventDefault(),
  };
  const pad = el("div.directions", events, buttons);
  return pad;
}

/** Keys that go by their place, named as on a US keyboard unless the browser knows the layout. */
export function keysInPlace(letters) {
  const node = document.createTextNode([...letters].join(" "));
  navigator.keyboard?.getLayoutMap().then((layout) => {
    const label = (letter) => layout.get(`Key${letter}`)?.toUpperCase() ?? letter;
    node.data = [...letters].map(label).join(" ");
  });
  return node;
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
