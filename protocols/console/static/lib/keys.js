/** Whether a key press is for the page's shortcuts, and not for the browser or a focused control. */
export function isForThePage(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return false;
  if (event.target.closest("input:not([type=range]), select, textarea, dialog")) return false;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return false;
  return !(event.key === " " && event.target.closest("button, summary"));
}

/** The letter or digit that a US keyboard has in this key's place, if any. */
export const keyInPlace = ({ code }) => code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase();

/** What a key types or, if that is no Latin letter or digit, what lies in its place. */
export function latinKey(event) {
  return /^[a-z\d]$/i.test(event.key) ? event.key.toLowerCase() : keyInPlace(event);
}
