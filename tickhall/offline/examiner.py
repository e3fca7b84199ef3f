"""Checks and explains the bots of any game on the stock polling wire, from its plug-in alone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

import msgspec

from actors.competition.match_games import position_hash
from actors.competition.match_rules import MOST_PLAYERS
from actors.runtime.cadence import OnInput
from actors.runtime.kind import BUILT_IN, Entrant
from actors.storage.replay import Replay
from protocols.competition.advice import http_advice
from protocols.competition.examiner import Examiner, History, Judgement, Position
from protocols.competition.stock_history import HOLDS_UP, StockHistory, request_for
from protocols.wires.arbitrary import example_action
from protocols.wires.polling.outcome import Outcome
from protocols.wires.polling.poller import PollCodec
from tickhall.offline.game import OfflineGame, servers_deadline_ms
from tickhall.plugin import GamePlugin
from worlds.contract.settings import BadSetting
from worlds.contract.world import AnyWorld, Seat

_TURNS, _POSITIONS = 60, 6


def examiner_of(plugin: GamePlugin) -> Examiner:
    if (own := plugin.extras.competitions) is None:
        return StockExaminer(plugin)
    examiner: Examiner = resolve_name(own.examiner)()
    return examiner


class StockExaminer:
    expected = "an action as JSON, or null"
    longest_deadline_ms = 5000

    def __init__(self, plugin: GamePlugin) -> None:
        self._plugin, self._rules = plugin, plugin.versions.newest
        self._waits_for_moves = issubclass(plugin.cadence, OnInput)
        example = example_action(self._rules)
        such_as = f", such as {example}" if example else ""
        self._actions = f"Send one action as the whole body, in JSON{such_as}."

    def deadline_ms(self, settings: Any) -> int:
        return servers_deadline_ms(self._plugin, settings)

    def positions(self, settings: Any) -> Sequence[Position]:
        """Spread over the opening of a game between built-in bots, or else of one with no moves."""
        found = list(self._opening(self._start(settings)))
        if not found:
            raise BadSetting("game", f"{self._plugin.name} asks no player for a move as it opens")
        return found[:: max(len(found) // _POSITIONS, 1)][:_POSITIONS]

    def advice(self, outcome: Outcome, detail: str, body: bytes, location: str = "") -> str:
        if detail.startswith("not an action"):  # The rest may quote any words of the reply.
            detail = ""
        return http_advice(outcome, detail, body, location) or self._actions

    def history(self, replay: Replay, seat: Seat) -> History:
        rules = replay.rules_among(self._plugin.versions)
        codec = self._codec(replay.result.id, rules)
        return StockHistory(replay, seat, rules, codec, self, waits_for_moves=self._waits_for_moves)

    def _codec(self, game_id: str, rules: type[AnyWorld]) -> PollCodec:
        return next(filter(None, (wire.poll_codec(game_id, rules) for wire in self._plugin.wires)))

    def _start(self, settings: Any) -> OfflineGame:
        url = BUILT_IN if self._plugin.bots else ""
        for size in (*range(2, MOST_PLAYERS + 1), 1):
            entrants = [Entrant(f"bot {number + 1}", url) for number in range(size)]
            with suppress(BadSetting):
                return OfflineGame(self._plugin, settings, 0, entrants, max_turns=_TURNS)
        raise BadSetting("game", f"{self._plugin.name} cannot be started with these settings")

    def _opening(self, game: OfflineGame) -> Iterator[Position]:
        """It follows one seat, as a match does, and leaves out a view that it has given before."""
        world, codec, seen = game.world, self._codec("check", self._rules), set()
        seat = ""
        while not game.over:
            able = [one for one in game.seats if one in world.seats() and world.can_act(one)]
            seat = seat or next(iter(able), "")
            if seat in able and (view := msgspec.json.encode(world.view(seat))) not in seen:
                seen.add(view)
                tick, judge = world.state.tick, partial(self._judge, world.save(), seat)
                request = request_for(codec, world, seat)
                yield Position(f"seat {seat} at tick {tick}", tick, *request, judge)
            game.step()

    def _judge(self, saved: bytes, seat: Seat, body: bytes) -> Judgement:
        if (action := self._codec("check", self._rules).read_action(body)) is None:
            return Judgement(None, "Passes.", HOLDS_UP if self._waits_for_moves else "")
        text, world = msgspec.json.encode(action).decode(), self._rules.restore(saved)
        before = position_hash(world)
        try:
            world.step([(seat, action)])
        except Exception:
            return Judgement(
                text, "Is an action.", "The game's rules fail on it, so it is dropped."
            )
        if self._waits_for_moves and position_hash(world) == before:
            return Judgement(text, "Is an action, which the rules ignore here.", HOLDS_UP)
        return Judgement(text, "Is an action.")
