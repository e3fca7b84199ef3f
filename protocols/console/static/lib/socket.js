// A WebSocket that comes back by itself.

import { explainUnopened } from "./proxies.js";

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 3000;

// Once one has opened, a failure is an outage and no fault of a proxy's.
let hasEverOpened = false;

export class Socket {
  #socket = null;
  #waitMs = FIRST_WAIT_MS;
  #options;

  /**
   * `path()` is asked at each attempt. `onClose({ code, reason })` resolves to whether to try again.
   */
  constructor(options) {
    this.#options = options;
    options.signal.addEventListener("abort", () => this.#leave());
    this.#connect();
  }

  send(text) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(text);
  }

  /** Ends this connection as if the server had. */
  drop() {
    this.#socket.close();
  }

  #connect() {
    const { path, signal, onOpen, onMessage, onClose } = this.#options;
    if (signal.aborted) return;
    const url = new URL(path(), location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url);
    this.#socket = socket;
    socket.onopen = () => {
      hasEverOpened = true;
      if (signal.aborted) socket.close();
      else onOpen?.();
    };
    socket.onmessage = ({ data }) => {
      this.#waitMs = FIRST_WAIT_MS;
      if (!signal.aborted) onMessage(data);
    };
    socket.onclose = async ({ code, reason }) => {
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
