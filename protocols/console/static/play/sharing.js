// A game's link, as text and as a QR code, for friends who are to join it.

import { call, get, refusal } from "../lib/api.js";
import { el, patch, svg } from "../lib/dom.js";
import { copyable, linkTo } from "../parts/copying.js";
import { warning } from "../parts/states.js";

const MARGIN = 4; // Modules. Scanners need it.
const LOCAL = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
const ONLY_HERE =
  "This link works only on this machine. For other devices, serve with --host 0.0.0.0, and open the console by this machine's network address.";

const isLocal = (link) => LOCAL.test(new URL(link).hostname);

/** A server that is opened on its own machine may know the address at which others reach it. */
async function bestLink(hash) {
  const link = linkTo(hash);
  if (!isLocal(link)) return link;
  const { http } = await get("console/addresses").catch(refusal);
  return http && !isLocal(http) ? `${http}/${new URL(link).hash}` : link;
}

function qrCode(rows) {
  const size = rows.length + 2 * MARGIN;
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(
      ({ 0: { length }, index }) => `M${index + MARGIN} ${y + MARGIN}h${length}v1h-${length}z`,
    ),
  );
  const frame = { viewBox: `0 0 ${size} ${size}`, role: "img", "aria-label": "The link's QR code" };
  return svg("svg.qr-code", frame, svg("path", { d: runs.join("") }));
}

export function sharing(hash) {
  const node = el("div.sharing");
  async function fill() {
    const link = await bestLink(hash);
    const text = () => copyable("Send or scan this link", link);
    const note = () => isLocal(link) && warning(ONLY_HERE);
    patch(node, el("div.qr-code"), text(), note());
    const { rows } = await call("POST", "console/qr-code", { body: { link } }).catch(refusal);
    patch(node, rows && qrCode(rows), text(), note());
  }
  fill();
  return node;
}
