// Numbers and the server's terms, as people read them.

export const number = (value) => value.toLocaleString("en");

export function count(value, one, many = `${one}s`) {
  return `${number(value)} ${value === 1 ? one : many}`;
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The server's reasons are clauses. */
export const sentence = (text) => (text ? capital(text).replace(/([^.?!])$/, "$1.") : "");

export const spaced = (name) => name.replaceAll("_", " ");

export const shortId = (id) => id.slice(0, 6);

export function when(date) {
  return date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export const byScore = (players) => [...players].sort((one, other) => other.score - one.score);

export function verdict(players) {
  const [first, second] = byScore(players);
  if (!first) return "Nobody played";
  if (first.score === second?.score) return `A draw at ${number(first.score)}`;
  return `${first.name} wins with ${number(first.score)}`;
}
