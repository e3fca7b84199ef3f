// Usage: PORT ROOMS. One client a room, each sending four messages a second.
// Prints how many patches have come: once all are in, and again for each line of input.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";

const [port, rooms] = process.argv.slice(2).map(Number);
let patches = 0;
for (let index = 0; index < rooms; index++) {
  const room = await new Client(`ws://127.0.0.1:${port}`).create("empty");
  room.onStateChange(() => patches++);
  sleep(Math.random() * 250).then(() =>
    setInterval(() => room.send("move", { command: "ACT_LEFT" }), 250),
  );
}
console.log(patches);
for await (const _ of createInterface({ input: process.stdin })) console.log(patches);
process.exit();
