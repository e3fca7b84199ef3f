import random
from types import SimpleNamespace

import pytest

from actors.storage.store import Query
from protocols.cluster.listing import list_live_games


class Service:
    """Stands for `Peers`. Each node is a list of its games' numbers."""

    def __init__(self, nodes):
        self.membership = SimpleNamespace(peers=dict(enumerate(nodes)))
        self.sent = 0

    async def ask_all(self, requests, _answer):
        answers = []
        for node, request in requests:
            query = request.query
            numbers = sorted(filter(query.comes_next, node), reverse=query.newest_first)
            answers.append((node, [(number, "game") for number in numbers[: query.limit]]))
            self.sent += len(answers[-1][1])
        return answers


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("seed", range(20))
async def test_a_page_is_right_however_unevenly_the_games_lie(seed, newest_first):
    chance = random.Random(seed)
    nodes = [[] for _ in range(chance.choice([1, 2, 5, 40]))]
    for number in range(games := chance.choice([0, 30, 2000])):
        lies_with_its_neighbours = chance.random() < seed / 19
        nodes[(number // 150 if lies_with_its_neighbours else number * 7) % len(nodes)] += [number]
    past, limit = chance.choice([None, games // 2]), chance.choice([2, 101, 1001])
    query = Query(newest_first=newest_first, past=past, limit=limit)
    expected = sorted(filter(query.comes_next, range(games)), reverse=newest_first)[:limit]
    page = await list_live_games(Service(nodes), query, "host", str)
    assert [number for number, _ in page] == expected


async def test_200_nodes_send_a_few_pages_and_not_one_each():
    numbers = random.Random(0).sample(range(100_000), 100_000)
    service = Service([numbers[start::200] for start in range(200)])
    assert len(await list_live_games(service, Query(limit=101), "host", str)) == 101
    assert service.sent < 1000
