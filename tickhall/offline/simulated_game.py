"""Plays one game of a simulation, and counts the moves that users' bots lose in it."""

import random
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from protocols.wires.conversation import Conversation
from protocols.wires.polling.poller import KEPT_BYTES, PollCodec
from tickhall.offline.callers import FunctionCaller, UrlCaller
from tickhall.offline.game import OfflineGame
from tickhall.offline.plan import Cause, Fault, Job, Plan, Played
from tickhall.offline.players import Player, PolledPlayer, SocketPlayer
from tickhall.offline.replays import replay_of
from tickhall.offline.watchdog import Miss
from tickhall.plugin import GamePlugin
from worlds.contract.settings import Settings
from worlds.contract.world import Seat, Updates

# A move that is lost in these ways takes long, so a game has only so many from one bot.
_SLOW_CAUSES = Cause.LATE, Cause.CRASHED, Cause.REFUSED
_MOST_IN_A_ROW, _MOST_IN_ALL = 3, 20
_GIVEN_UP = f"it gave no answer {_MOST_IN_A_ROW} times in a row, or {_MOST_IN_ALL} in all"

Callers = Mapping[int, FunctionCaller | UrlCaller]  # By entrant.


def poll_codec(plugin: GamePlugin, game_id: str) -> PollCodec | None:
    codecs = (wire.poll_codec(game_id, plugin.versions.newest) for wire in plugin.wires)
    return next(filter(None, codecs), None)


def conversation(game: OfflineGame, game_id: str, seat: Seat) -> Conversation | None:
    found = (wire.conversation(game_id, seat, game.world) for wire in game.plugin.wires)
    return next(filter(None, found), None)


def _seed_bots_chance(text: str) -> None:
    random.seed(text)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(zlib.crc32(text.encode()))


class SimulatedGame:
    def __init__(
        self, plan: Plan, plugin: GamePlugin, settings: Settings, callers: Callers, job: Job
    ) -> None:
        self._plan, self._callers, self._job = plan, callers, job
        self._id, order = plan.id_of(job.number), plan.order_of(job.number)
        self._codec = poll_codec(plugin, self._id)
        self._updates: dict[Seat, list[Any]] = defaultdict(list)  # Not yet sent.
        self.game = game = OfflineGame(
            plugin,
            settings,
            plan.seed_of(job.number),
            [plan.entrants[entrant] for entrant in order],
            max_turns=plan.max_turns,
            keeps_history=job.keep_above is not None,
            tell=self._tell if callers and self._codec is None else None,
        )
        self._seats = dict(zip(order, game.seats, strict=True))
        self._players = {one: self._make_player(one) for one in order if one in callers}
        self._kills = {(kill.entrant, kill.turn): kill for kill in job.kills}
        self._faults: dict[tuple[int, Cause], Fault] = {}
        self._slow_in_a_row, self._slow_in_all = Counter[int](), Counter[int]()
        self._asked = Counter[int]()
        self._given_up: set[int] = set()

    def play(self) -> Played:
        game = self.game
        _seed_bots_chance(self._id)
        while not game.over:
            self._play_turn()
        for caller in self._callers.values():
            caller.end_game()
        return self._result()

    def _play_turn(self) -> None:
        game, actions = self.game, []
        for entrant, player in self._players.items():
            if player.seat in game.players and player.is_asked:
                actions += [(player.seat, action) for action in self._move(entrant, player)]
                if game.over:  # It has left.
                    return
        game.step(actions)
        for seat in self._updates.keys() - game.players:
            del self._updates[seat]

    def _tell(self, updates: Updates[Any]) -> None:
        for seat, update in updates:
            self._updates[seat].append(update)

    def _make_player(self, entrant: int) -> Player:
        game, seat, caller = self.game, self._seats[entrant], self._callers[entrant]
        if self._codec is not None:
            return PolledPlayer(game, seat, caller, self._codec, self._id, self._plan.deadline_ms)
        talk = conversation(game, self._id, seat)
        assert talk is not None and isinstance(caller, FunctionCaller)
        return SocketPlayer(game, seat, caller, talk, self._updates[seat])

    def _move(self, entrant: int, player: Player) -> Sequence[Any]:
        self._asked[entrant] += 1
        try:
            if entrant in self._given_up:
                raise Miss(Cause.NOT_ASKED, _GIVEN_UP)
            if kill := self._kills.get((entrant, self.game.turn)):
                self._restart(entrant)
                raise Miss(kill.cause, kill.detail, kill.traceback)
            actions = player.move()
        except Miss as miss:
            self._count(entrant, miss)
            return player.miss(miss)
        self._slow_in_a_row[entrant] = 0
        return actions

    def _restart(self, entrant: int) -> None:
        """As a client that comes back after a crash, with no memory and with new luck."""
        caller, seat = self._callers[entrant], self._seats[entrant]
        assert isinstance(caller, FunctionCaller)
        caller.restart()
        _seed_bots_chance(f"{self._id} {self.game.turn}")
        if self._codec is None:
            self._updates[seat] = [self.game.world.view(seat)]
            self._players[entrant] = self._make_player(entrant)

    def _count(self, entrant: int, miss: Miss) -> None:
        if fault := self._faults.get((entrant, miss.cause)):
            fault.count += 1
        else:
            said = miss.body[:KEPT_BYTES].decode(errors="replace")
            detail = f"{miss.detail} (it answered {said})" if said else miss.detail
            where = self.game.seed, self._seats[entrant], self.game.world.state.tick
            fault = Fault(entrant, miss.cause, *where, detail, miss.traceback)
            self._faults[entrant, miss.cause] = fault
        is_slow = miss.cause in _SLOW_CAUSES
        self._slow_in_a_row[entrant] = in_a_row = self._slow_in_a_row[entrant] + 1 if is_slow else 0
        self._slow_in_all[entrant] += is_slow
        if in_a_row >= _MOST_IN_A_ROW or self._slow_in_all[entrant] >= _MOST_IN_ALL:
            self._given_up.add(entrant)

    def _result(self) -> Played:
        game, job = self.game, self._job
        by_seat = game.scores()
        scores = [by_seat.pop(seat, 0) for _, seat in sorted(self._seats.items())]
        others = list(by_seat.values())
        lost_by = max(scores + others) - scores[self._plan.subject]
        is_kept = job.keep_above is not None and lost_by > job.keep_above
        replay = replay_of(game, self._id) if is_kept else None
        faults = list(self._faults.values())
        seat, slow = self._seats[self._plan.subject], self._slow_in_all
        silent = [one for one in slow if one in self._given_up or slow[one] == self._asked[one]]
        return Played(
            job.number, scores, others, seat, lost_by, game.was_stopped, faults, silent, replay
        )
