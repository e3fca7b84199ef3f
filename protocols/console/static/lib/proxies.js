// Words for what a proxy between us and the server has done.

const TIMEOUT_MS = 5000;

const ask = (path, redirect) =>
  fetch(path, { redirect, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);

const withoutQuery = (path) => path.split("?")[0];

/** A browser hides a redirect's status from a page, and its target if that is on another site. */
export async function explainRedirect(path) {
  const followed = await ask(withoutQuery(path), "follow");
  const target = followed?.redirected ? followed.url : "another site, or another scheme or port";
  return `a proxy redirects ${withoutQuery(path)} to ${target}`;
}

/** A browser hides why a WebSocket did not open, so this asks for its path in plain HTTP. */
export async function explainUnopened(path) {
  const response = await ask(withoutQuery(path), "manual");
  if (response?.type === "opaqueredirect") return explainRedirect(path);
  if (!response) return "";
  if (response.headers.get("Content-Type") !== "application/problem+json") {
    return `a proxy answers ${response.status} in place of a WebSocket`;
  }
  if (response.status !== 404) return "";
  return (
    "the server answers, but no WebSocket opens. " +
    "Unless the server is full, a proxy on the way must pass on the Upgrade header"
  );
}
