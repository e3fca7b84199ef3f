const http = require("node:http");

const STEPS = { L: [-1, 0], R: [1, 0], U: [0, -1], D: [0, 1], " ": [0, 0] };

function decide({ x, y, map, players, bombs }) {
  if (!bombs.length && players.some((p) => Math.abs(p.x - x) + Math.abs(p.y - y) <= 2)) return "4";
  const moves = Object.entries(STEPS)
    .map(([action, [dx, dy]]) => ({ action, x: x + dx, y: y + dy }))
    .filter((to) => /[ *A-Z]/.test(map[to.y]?.[to.x] ?? "#"));
  const safe = moves.filter((to) => bombs.every((b) => b.x !== to.x && b.y !== to.y));
  const options = safe.length ? safe : moves.filter((to) => to.action !== " ");
  return options[Math.floor(Math.random() * options.length)]?.action ?? " ";
}

const server = http.createServer((request, response) => {
  let body = "";
  request.on("data", (chunk) => (body += chunk));
  request.on("end", () => response.end(decide(JSON.parse(body))));
});
server.listen(Number(process.env.PORT ?? 9000), process.env.BOT_HOST ?? "127.0.0.1");
