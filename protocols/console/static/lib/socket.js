// A WebSocket that comes back by itself.

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 3000;

export class Socket {
  #socket = null;
  #waitMs = FIRST_WAIT_MS;
  #options;

  /** `path()` is asked at each attempt. `onClose(event)` resolves to whether to try again. */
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
    socket.onopen = () => (signal.aborted ? socket.close() : onOpen?.());
    socket.onmessage = ({ data }) => {
      this.#waitMs = FIRST_WAIT_MS;
      if (!signal.aborted) onMessage(data);
    };
    socket.onclose = async (event) => {
      if (signal.aborted || !(await onClose(event))) return;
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
