// Rooms with no rules: three of four players move, and are patched, every 250 ms.
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const Player = schema({ x: t.number(), y: t.number() }, "Player");
const State = schema({ players: t.map(Player) }, "State");

class Empty extends Room {
  maxClients = 1;
  patchRate = 250;
  state = new State();

  onCreate() {
    for (const id of "1234") this.state.players.set(id, new Player({ x: 0, y: 0 }));
    this.onMessage("move", () => {});
    this.setSimulationInterval(() => {
      for (const id of "123") {
        const player = this.state.players.get(id);
        player.x = (player.x + 1) % 13;
      }
    }, 250);
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("empty", Empty);
await server.listen(0, "127.0.0.1");
console.log(transport.server.address().port);
