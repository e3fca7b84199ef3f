/** Whether a key press is for the page's shortcuts, and not for the browser or a focused control. */
export function isForThePage(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return false;
  if (event.target.closest("input:not([type=range]), select, textarea, dialog")) return false;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return false;
  return !(event.key === " " && event.target.closest("button, summary"));
}
