import json
import os
import random
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STEPS = {"L": (-1, 0), "R": (1, 0), "U": (0, -1), "D": (0, 1), " ": (0, 0)}


def decide(x, y, map, players, bombs):
    if not bombs and any(abs(p["x"] - x) + abs(p["y"] - y) <= 2 for p in players):
        return "4"
    free = {(i, j) for j, row in enumerate(map) for i, c in enumerate(row) if c not in "#123456789"}
    cells = {move: (x + dx, y + dy) for move, (dx, dy) in STEPS.items()}
    moves = [move for move in STEPS if cells[move] in free]
    safe = [m for m in moves if all(b["x"] != cells[m][0] and b["y"] != cells[m][1] for b in bombs)]
    return random.choice(safe or [move for move in moves if move != " "] or " ")


class Bot(BaseHTTPRequestHandler):
    def do_POST(self):
        action = decide(**json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(action.encode())


if __name__ == "__main__":
    address = os.getenv("BOT_HOST", "127.0.0.1"), int(os.getenv("PORT", "9000"))
    ThreadingHTTPServer(address, Bot).serve_forever()
