// A WebSocket that notices when it has gone silent, and comes back by itself.

import { explainUnopened } from "./proxies.js";

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 3000;
// Seconds are counted, not read from the clock, so that a tab that has slept asks before it judges.
const PING_AFTER_S = 2;
const LOST_AFTER_S = 6;
const OPEN_WITHIN_S = 10;
const DROPPED = 1006;

// Once one has opened, a failure is an outage and no fault of a proxy's.
let hasEverOpened = false;

export class Socket {
  #socket = null;
  #waitMs = FIRST_WAIT_MS;
  #quietS = 0;
  #options;

  /**
   * `path()` is asked at each attempt. `onClose({ code, reason })` resolves to whether to try again.
   */
  constructor(options) {
    this.#options = options;
    options.signal.addEventListener("abort", () => this.#leave());
    this.#connect();
    const timer = setInterval(() => {
      if (options.signal.aborted) clearInterval(timer);
      else this.#checkSilence();
    }, 1000);
  }

  send(text) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(text);
  }

  /** Ends this connection as if the server had. */
  drop() {
    this.#socket.close();
  }

  /** A browser reports a dead connection only after minutes, and a closed one after a handshake. */
  #checkSilence() {
    const socket = this.#socket;
    const limit = socket.readyState === WebSocket.CONNECTING ? OPEN_WITHIN_S : LOST_AFTER_S;
    if (!socket.onclose) return;
    if (++this.#quietS === PING_AFTER_S) this.send("");
    if (this.#quietS < limit) return;
    socket.onmessage = null;
    socket.close();
    socket.onclose({ code: DROPPED, reason: "the server does not answer" });
  }

  #connect() {
    const { path, signal, onOpen, onMessage, onClose } = this.#options;
    if (signal.aborted) return;
    const url = new URL(path(), location.href);
    url.protocol = url.protocol.replace("http", "ws");
    url.searchParams.set("echo", "1");
    const socket = new WebSocket(url);
    [this.#socket, this.#quietS] = [socket, 0];
    socket.onopen = () => {
      [hasEverOpened, this.#quietS] = [true, 0];
      if (signal.aborted) socket.close();
      else onOpen?.();
    };
    socket.onmessage = ({ data }) => {
      [this.#waitMs, this.#quietS] = [FIRST_WAIT_MS, 0];
      if (data && !signal.aborted) onMessage(data);
    };
    socket.onclose = async ({ code, reason }) => {
      socket.onclose = null;
      if (signal.aborted) return;
      const why = hasEverOpened ? reason : await explainUnopened(path());
      if (signal.aborted || !(await onClose({ code, reason: why }))) return;
      // At random, so that a hall full of browsers does not come back in one instant.
      setTimeout(() => this.#connect(), this.#waitMs * (1 + Math.random()));
      this.#waitMs = Math.min(this.#waitMs * 2, LONGEST_WAIT_MS);
    };
  }

  #leave() {
    if (this.#options.farewell) this.send(this.#options.farewell);
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.close();
  }
}
