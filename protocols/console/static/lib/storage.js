// What the browser remembers. Where storage is switched off, it lasts until the page is closed.

function store(name) {
  const fallback = new Map();
  return {
    get(key) {
      try {
        return globalThis[name].getItem(`tickhall.${key}`);
      } catch {
        return fallback.get(key) ?? null;
      }
    },
    set(key, value) {
      try {
        if (value === null) globalThis[name].removeItem(`tickhall.${key}`);
        else globalThis[name].setItem(`tickhall.${key}`, value);
      } catch {
        fallback.set(key, value);
      }
    },
  };
}

/** For secrets: seat keys, a bot's key and the admin token. No request carries them unasked. */
export const thisTab = store("sessionStorage");
export const thisBrowser = store("localStorage");

const MOODS = ["Brisk", "Bold", "Lucky", "Sly", "Merry", "Plucky", "Nimble", "Dusty"];
const BEASTS = ["Otter", "Mole", "Wren", "Badger", "Newt", "Stoat", "Heron", "Moth"];

export function playerName() {
  if (!thisBrowser.get("name")?.trim()) {
    const pick = (words) => words[Math.floor(Math.random() * words.length)];
    thisBrowser.set("name", `${pick(MOODS)} ${pick(BEASTS)}`);
  }
  return thisBrowser.get("name").trim();
}
