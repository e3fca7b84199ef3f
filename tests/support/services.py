"""Nodes on one Redis, and what a fault run checks of their games."""

import time
from collections import Counter

from tests.support.competing import finished, get, open_tournament
from tests.support.servers import TOKEN


def listed(node, state):
    """Empty while the store is away."""
    answer = node.api("GET", f"?limit=1000&state={state}")
    assert answer.status in (200, 503), answer.text
    return {game["id"]: game for game in answer.json.get("games", ())}


class Service:
    def __init__(self, redis, launch):
        self._flags = f"--store={redis.url}", "--no-demo"
        self._launch, self.nodes = launch, []
        self.live, self.ended = set(), {}

    def add_node(self, *flags, **options):
        env = {"TICKHALL_ADMIN_TOKEN": TOKEN, **options.pop("env", {})}
        self.nodes.append(self._launch(*self._flags, *flags, env=env, **options))
        return self.nodes[-1]

    def take_stock(self, node):
        """Whatever has been shown for a second must never be lost, nor a result change."""
        live = listed(node, "live")
        time.sleep(1.5)
        self.live |= live.keys()
        for game_id, game in listed(node, "ended").items():
            assert self.ended.setdefault(game_id, game) == game

    def all_are_back(self, node):
        live = listed(node, "live")
        paused = any(game["state"] == "paused" for game in live.values())
        return not paused and self.live <= {*live, *listed(node, "ended")}

    def endings_logged(self):
        return [line["game"] for node in self.nodes for line in node.events("game ended")]


def open_a_long_tournament(node, ticks=40):
    settings = {"ticks": ticks, "tick_ms": 50, "pace": "clock"}
    return open_tournament(node, dict.fromkeys("abcdef", "builtin:easy"), settings=settings)


def check_the_tournament(node, cup):
    """Its table must be what its matches' games add up to, each counted once."""
    finished(node, cup, patience=120)
    matches, played, scored = get(node, f"{cup}/matches")["matches"], Counter(), Counter()
    assert len({match["game"] for match in matches}) == len(matches) > 10
    for match in matches:
        for player in node.show(match["game"])["players"]:
            played[player["name"]] += 1
            scored[player["name"]] += player["score"]
    rows = get(node, f"{cup}/standings")["standings"]
    assert {row["name"]: (row["played"], row["score"]) for row in rows} == {
        name: (played[name], scored[name]) for name in "abcdef"
    }
