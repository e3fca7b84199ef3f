// Lets a page ask before the visitor leaves it for another page of the console.

let guard = null;

/** `ask(leave)` returns whether it has put a question, and calls `leave` if the answer is yes. */
export function askBeforeLeaving(signal, ask) {
  guard = ask;
  signal.addEventListener("abort", () => {
    if (guard === ask) guard = null;
  });
}

/** A change of address cannot be cancelled, so this undoes it until the visitor has answered. */
export function isHeldBack({ oldURL }) {
  async function leave() {
    guard = null;
    history.back();
  }
  if (!guard?.(leave)) return false;
  history.pushState(null, "", oldURL);
  return true;
}
