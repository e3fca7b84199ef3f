"""Learns to play the arena against `builtin:easy`, and then plays on a server.

    python learner.py train weights.npy
    python learner.py serve weights.npy --port 9000

It is Q-learning with a linear model. What an action is worth is a sum of weights: one for each bomb
and each rival nearby, chosen by where that thing is and by the walls that are next to the bot.
"""

import argparse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import tickhall

WALL, FIRE, BOMB, PLAYERS, SELF = range(5)  # The planes of an observation.
ME, ACTIONS = "player_0", 14
REACH = 4  # Bombs further off are ignored, and rivals further off count as this far.
SIDE = 2 * REACH + 1
WALL_PATTERNS = 16
THINGS = 12  # Bombs by their countdowns, 1 to 9, and these three:
ALWAYS, RIVAL, RIVAL_AMONG_BOMBS = 0, 10, 11
RATE, DISCOUNT, COST_OF_DYING = 0.05, 0.8, 1.5

Observation = NDArray[np.uint8]
Weights = NDArray[np.float64]


def features(observation: Observation) -> list[int]:
    """The rows of the weights that apply. There are none for the dead."""
    if not observation[..., SELF].any():
        return []
    height, width, _ = observation.shape
    y, x = divmod(int(observation[..., SELF].argmax()), width)
    walls = 0
    for row, column in (y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1):
        is_open = 0 <= row < height and 0 <= column < width and not observation[row, column, WALL]
        walls = 2 * walls + is_open

    def feature(thing: int, row: int, column: int) -> int:
        down, right = (max(-REACH, min(REACH, way)) + REACH for way in (row - y, column - x))
        return ((walls * THINGS + thing) * SIDE + down) * SIDE + right

    bombs = [
        feature(int(observation[row, column, BOMB]), row, column)
        for row, column in places(observation[..., BOMB])
        if abs(row - y) + abs(column - x) <= REACH
    ]
    rivals = [
        feature(RIVAL_AMONG_BOMBS if bombs else RIVAL, row, column)
        for row, column in places(observation[..., PLAYERS] - observation[..., SELF])
    ]
    return [feature(ALWAYS, y, x), *bombs, *rivals]


def places(plane: Observation) -> list[tuple[int, int]]:
    rows, columns = plane.nonzero()
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def train(games: int, seed: int) -> Weights:
    env = tickhall.parallel_env("arena", opponents=["builtin:easy"])
    chance = np.random.default_rng(seed)
    weights = np.zeros((WALL_PATTERNS * THINGS * SIDE * SIDE, ACTIONS))
    for game in range(games):
        observations, _ = env.reset(seed=seed + game)
        now, left, deaths = features(observations[ME]), 1 - game / games, 0
        while env.agents:
            explores = chance.random() < 0.2 * left
            action = chance.integers(ACTIONS) if explores else weights[now].sum(0).argmax()
            observations, rewards, _, _, infos = env.step({ME: action})
            after = features(observations[ME])
            if now:
                deaths += not after
                future = DISCOUNT * weights[after].sum(0).max() if after else -COST_OF_DYING
                error = rewards[ME] + future - weights[now, action].sum()
                weights[now, action] += RATE * (0.2 + left) * error
            now = after
        if game % 50 == 0 or game == games - 1:
            print(f"game {game + 1}: {infos[ME]['score']} kills, {deaths} deaths", flush=True)
    return weights


def serve(weights: Weights, port: int) -> None:
    translator = tickhall.parallel_env("arena").translator()

    class Bot(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            try:
                observation = translator.read(self.rfile.read(int(self.headers["Content-Length"])))
            except (TypeError, ValueError) as error:
                return self.send_error(400, explain=f"This is not an arena's request: {error}")
            assert observation is not None  # Every request of the arena's shows the board.
            reply = translator.write(weights[features(observation)].sum(0).argmax()) or ""
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply.encode())
            return None

        def log_request(self, *_: object) -> None:
            """There is one for each tick, which is too many to print."""

    with ThreadingHTTPServer(("127.0.0.1", port), Bot) as server:
        print(f"Serving on http://127.0.0.1:{server.server_port}/", flush=True)
        server.serve_forever()


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains an arena bot, or serves one.")
    parser.add_argument("job", choices=["train", "serve"])
    parser.add_argument("weights", type=Path, help="the file that train writes and serve reads")
    parser.add_argument("--games", type=int, default=600, help="how many to train on")
    parser.add_argument("--seed", type=int, default=0, help="that of the first; the rest count up")
    parser.add_argument("--port", type=int, default=9000)
    options = parser.parse_args()
    if options.job == "train":
        weights = train(options.games, options.seed)
        with options.weights.open("wb") as file:
            np.save(file, weights)
    elif options.weights.exists():
        serve(np.load(options.weights), options.port)
    else:
        parser.error(f"there is no {options.weights}; train first")


if __name__ == "__main__":
    main()
