"""Checks what a simulation has been asked for, before any process starts."""

from collections.abc import Sequence

from actors.runtime.kind import BUILT_IN, Entrant
from protocols.wires.polling.bot_url import read_bot_url
from tickhall.offline.functions import is_function
from tickhall.offline.game import OfflineGame, built_in_bots, offline_settings, servers_deadline_ms
from tickhall.offline.plan import Plan
from tickhall.offline.report import OWN_BOTS
from tickhall.offline.simulated_game import conversation, poll_codec
from tickhall.plugin import GamePlugin
from worlds.contract.names import read_name
from worlds.contract.settings import BadSetting

_LAST_SEED = 2**63 - 1


def make_plan(
    plugin: GamePlugin,
    changes: dict[str, object],
    entrants: Sequence[Entrant],
    seed: int,
    games: int,
    deadline_ms: int | None,
    max_turns: int | None,
) -> Plan:
    """Rounds the games up to whole rotations. Raises `BadSetting`, whose field is an option."""
    seeds = -(-games // len(entrants))
    if seed + seeds - 1 > _LAST_SEED:
        raise BadSetting("--seed", f"the last of {seeds} seeds would be over {_LAST_SEED}")
    entrants = _with_read_names(entrants)
    try:
        settings = offline_settings(plugin, changes)
    except BadSetting as error:
        raise BadSetting("--set", str(error)) from None
    try:
        game = OfflineGame(plugin, settings, seed, entrants)
    except BadSetting as error:
        if error.field.partition("[")[0] != "bots":
            raise BadSetting("--set", str(error)) from None
        index = error.field.removeprefix("bots").strip("[]")
        name = f"{entrants[int(index)].name}: " if index else ""
        raise BadSetting("--bot", name + error.reason) from None
    for entrant, seat in zip(entrants, game.seats, strict=True):
        if entrant.url not in built_in_bots(plugin):
            _check_wire(game, entrant, seat)
    deadline_ms = deadline_ms or servers_deadline_ms(plugin, settings)
    count = seeds * len(entrants)
    return Plan(plugin.name, changes, entrants, seed, count, deadline_ms, max_turns)


def _with_read_names(entrants: Sequence[Entrant]) -> list[Entrant]:
    try:
        names = [read_name(one.name) for one in entrants]
    except BadSetting as error:
        raise BadSetting("--bot", f"a name {error.reason}") from None
    for name in names:
        if [*names, OWN_BOTS].count(name) > 1:
            raise BadSetting("--bot", f"the name {name} is taken; give each as NAME=BOT")
    return [Entrant(name, one.url) for name, one in zip(names, entrants, strict=True)]


def _check_wire(game: OfflineGame, entrant: Entrant, seat: str) -> None:
    kind, name = game.plugin.name, entrant.name
    is_polled = poll_codec(game.plugin, "") is not None
    if is_function(entrant.url):
        if not (is_polled or conversation(game, "", seat)):
            raise BadSetting("--bot", f"{name}: {kind} has no wire that a function can play on")
    elif "://" not in entrant.url:
        forms = f"{BUILT_IN}, {BUILT_IN}:NAME, module:function, path/file.py:function or a URL"
        raise BadSetting("--bot", f"{name}: expected {forms}")
    elif not is_polled:
        reason = f"{kind} does not poll bots over HTTP, so give a function in place of a URL"
        raise BadSetting("--bot", f"{name}: {reason}")
    else:
        try:
            read_bot_url(entrant.url)
        except BadSetting as error:
            raise BadSetting("--bot", f"{name}: the URL {error.reason}") from None
