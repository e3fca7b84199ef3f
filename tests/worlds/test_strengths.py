from collections import Counter
from itertools import permutations

import pytest

from tickhall.games.dynablaster.plugin import plugin as dynablaster
from tickhall.games.nuggets.plugin import plugin as nuggets
from worlds.contract.settings import with_changes
from worlds.contract.world import Role

STRENGTHS = "builtin:easy", "builtin:medium", "builtin:hard"


@pytest.mark.parametrize(
    ("plugin", "changes"),
    [(dynablaster, {"round_ms": 120_000}), (nuggets, {"built_in_players": 3})],
    ids=["dynablaster", "nuggets"],
)
def test_each_strength_clearly_outscores_the_one_below(plugin, changes):
    settings, points = with_changes(plugin.defaults, changes), Counter()
    for seed, order in enumerate(list(permutations(STRENGTHS)) * 3):
        game = plugin.rules[-1].create(settings, seed)
        me, _ = game.join("statue", Role.PLAYER)
        names = dict(zip(sorted(game.seats().keys() - {me}), order, strict=True))
        bots = {seat: plugin.bots[names[seat]](seat, seed + ord(seat), settings) for seat in names}
        while not game.state.over and game.state.tick < 2000:
            game.step([(at, one) for at in bots for one in bots[at].decide(game.observe(at))])
        points.update({names[one.id]: one.score for one in game.standings() if one.id != me})
    easy, medium, hard = (points[name] for name in STRENGTHS)
    assert 0 < easy * 1.2 < medium < hard / 1.2
