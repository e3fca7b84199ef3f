"""The rules of Nuggets: who has a seat, whose key is played, and when the game ends.

The piles, the purses and the purses of those who left always add up to the game's gold.

On a large map one look takes milliseconds, so a step does only a little and keeps the rest for
later. Whoever runs the world must go on stepping it while it is `busy`.
"""

from collections.abc import Mapping, Sequence
from typing import Self

from msgspec.structs import replace

from worlds.contract.cells import Cell
from worlds.contract.world import Refused, Role, Seat, Standing, Updates, World
from worlds.nuggets.board import Board
from worlds.nuggets.displays import Displays
from worlds.nuggets.first_state import first_state
from worlds.nuggets.moves import Moves
from worlds.nuggets.news import Briefing, Gold, News, Observation, Summary
from worlds.nuggets.rule_sets import RULE_SETS
from worlds.nuggets.settings import NuggetsSettings
from worlds.nuggets.state import SPECTATOR, Key, NuggetsState, Player, Result
from worlds.nuggets.terrain import ROOM, read_terrain

__all__ = ["MOVE_KEYS", "SPECTATOR", "Key", "Nuggets"]

MOVE_KEYS = frozenset("hjklyubnHJKLYUBN")
_EMPTY_HANDED_KEPT = 200  # In the summary. All who left with gold are kept.
_WAITING_KEYS = 256  # For one seat, on a large map. When full, its newest are dropped.


class Nuggets(World[NuggetsState, Key, News]):
    version = 1
    state_type = NuggetsState

    def __init__(self, state: NuggetsState) -> None:
        super().__init__(state)
        self.terrain = terrain = read_terrain(state.map)
        self._board = Board(state, terrain)
        self._moves = Moves(state, terrain, self._board)
        self._displays = Displays(state, terrain, self._board)
        self._standings: list[Standing] | None = None  # None once a purse or a seat changes.

    @classmethod
    def create(cls, settings: NuggetsSettings, seed: int, expected_players: int = 0) -> Self:
        return cls(first_state(settings, seed))

    @property
    def ready(self) -> bool:
        return bool(self.state.players)

    @property
    def busy(self) -> bool:
        """Whether a step has work to do even if it is given no keys."""
        return not self.state.over and (bool(self.state.waiting_keys) or self._can_seat_bot())

    @property
    def heavy(self) -> bool:
        return self.terrain.is_large

    @property
    def reseats(self) -> bool:
        return bool(self.state.settings.lifetime_moves or self.state.settings.built_in_players)

    @property
    def is_full(self) -> bool:
        # It is asked after every key, so a game without bots must not go through its players.
        return not self._has_room() and not (self._board.bots and self._bot_to_give_way())

    def join(self, name: str, role: Role) -> tuple[Seat, Updates[News]]:
        state = self.state
        if role is Role.SPECTATOR:
            state.has_spectator = True
            return SPECTATOR, ()
        changed: list[Cell] = []
        if not self._has_room():
            if role is Role.BOT or (bot := self._bot_to_give_way()) is None:
                raise Refused("the game is full")
            self._unseat(bot, changed)
            state.bots_to_seat += 1
        letter = self._seat(name, role, changed)
        if role is Role.PLAYER and not state.has_had_human:
            state.has_had_human, state.bots_to_seat = True, state.settings.built_in_players
        self._fill_with_bots(changed)
        return letter, [one for one in self._displays.after(changed) if one[0] != letter]

    def _has_room(self) -> bool:
        return bool(self.state.free_letters) and self._board.has_empty_spot()

    def _bot_to_give_way(self) -> Seat | None:
        """The poorest whose going leaves a spot to land on."""
        state, needs_spot = self.state, not self._board.has_empty_spot()
        purses = {
            seat: one.purse
            for seat, one in state.players.items()
            if one.is_bot
            if not needs_spot
            or (self.terrain.text[one.cell] == ROOM and one.cell not in state.teleports)
        }
        return min(purses, key=purses.__getitem__, default=None)

    def _seat(self, name: str, role: Role, changed: list[Cell]) -> Seat:
        state, is_bot = self.state, role is Role.BOT
        letter, state.free_letters = state.free_letters[0], state.free_letters[1:]
        name = name or (f"bot {letter}" if is_bot else "")
        cell = self._board.pick_empty_spot()
        player = Player(name, cell, life=state.settings.lifetime_moves, is_bot=is_bot)
        state.players[letter], self._standings = player, None
        self._board.add(letter, player)
        changed.append(cell)
        return letter

    def _can_seat_bot(self) -> bool:
        return self.state.bots_to_seat > 0 and self._has_room()

    def _seat_bot(self, changed: list[Cell]) -> None:
        self.state.bots_to_seat -= 1
        self._seat("", Role.BOT, changed)

    def _fill_with_bots(self, changed: list[Cell]) -> None:
        while not self.terrain.is_large and self._can_seat_bot():
            self._seat_bot(changed)

    def leave(self, seat: Seat) -> Updates[News]:
        state = self.state
        if seat == SPECTATOR:
            state.has_spectator = False
            return self.end() if state.departed and self._is_deserted() else ()
        changed: list[Cell] = []
        self._unseat(seat, changed)
        if self._is_deserted():
            return [*self._displays.after(changed), *self.end()]
        self._fill_with_bots(changed)
        return self._displays.after(changed)

    def _unseat(self, seat: Seat, changed: list[Cell]) -> None:
        state = self.state
        player, self._standings = state.players.pop(seat), None
        self._board.remove(seat, player)
        changed.append(player.cell)
        state.waiting_keys.pop(seat, None)
        state.free_letters += seat
        state.departed.append(Result(seat, player.name, player.purse, player.pack))
        empty_handed = [one for one in state.departed if not one.score]
        if len(empty_handed) > _EMPTY_HANDED_KEPT:
            state.departed.remove(empty_handed[0])

    def _is_deserted(self) -> bool:
        state = self.state
        if state.players:
            return state.has_had_human and all(one.is_bot for one in state.players.values())
        waits = RULE_SETS[state.settings.rules].waits_while_watched and state.has_spectator
        return not waits or state.settings.built_in_players > 0

    def step(self, actions: Sequence[tuple[Seat, Key]]) -> Updates[News]:
        state = self.state
        state.tick += 1
        news: list[tuple[Seat, News]] = []
        changed: list[Cell] = []
        starved: list[Seat] = []
        if self.terrain.is_large:
            actions = self._ration(actions, changed)
        for seat, key in actions:
            if state.piles and seat in state.players:
                self._moves.play(seat, key, news, changed)
                if state.settings.lifetime_moves and not state.players[seat].life:
                    self._unseat(seat, changed)
                    starved.append(seat)
        if news:  # All of it so far is of gold.
            self._standings = None
        is_over = not state.piles or (bool(starved) and self._is_deserted())
        if state.bots_to_seat and not (is_over or starved):  # A freed letter must be seen free.
            self._fill_with_bots(changed)
        news += self._displays.after(changed, actions)
        if is_over:
            news += self.end()
            news += [(seat, self._summary()) for seat in starved]
        return news

    def _ration(
        self, actions: Sequence[tuple[Seat, Key]], changed: list[Cell]
    ) -> Sequence[tuple[Seat, Key]]:
        """Seats one bot, or gives the one key to be played now. Seats take turns."""
        waiting = self.state.waiting_keys
        for seat, key in actions:
            if player := self.state.players.get(seat):
                # A bot decides from where it stands, so its later keys would be stale.
                limit = 1 if player.is_bot else _WAITING_KEYS
                waiting[seat] = (waiting.get(seat, "") + key)[:limit]
        if self._can_seat_bot():
            self._seat_bot(changed)
        elif waiting:
            keys = waiting.pop(seat := next(iter(waiting)))
            if keys[1:]:
                waiting[seat] = keys[1:]
            return [(seat, keys[0])]
        return ()

    def end(self) -> Updates[News]:
        super().end()
        summary = self._summary()
        return [(seat, summary) for seat in self.seats()]

    def _summary(self) -> Summary:
        packs = [one.pack for one in self._results()] if self.state.settings.treasure_items else []
        return Summary(self.standings(), packs)

    def view(self, seat: Seat | None) -> Briefing:
        size = self._displays.rows, self.terrain.columns
        remaining = sum(self.state.piles.values())
        if seat is None or seat == SPECTATOR:
            return Briefing(None, *size, Gold(0, 0, remaining), self._displays.of_spectator())
        gold = Gold(0, self.state.players[seat].purse, remaining)
        return Briefing(seat, *size, gold, self._displays.of_player(seat))

    def observe(self, seat: Seat) -> Observation:
        eyes = self._board.eyes[seat]
        return Observation(bytes(eyes.picture), eyes.sees, self.terrain.stride, eyes.player.cell)

    def seats(self) -> Mapping[Seat, Role]:
        players = self.state.players
        seats = {seat: Role.BOT if one.is_bot else Role.PLAYER for seat, one in players.items()}
        return {**seats, SPECTATOR: Role.SPECTATOR} if self.state.has_spectator else seats

    def standings(self) -> list[Standing]:
        if self.state.over:
            return [Standing(one.id, one.name, one.score) for one in self._results()]
        if self._standings is None:
            players = sorted(self.state.players.items())
            self._standings = [Standing(seat, one.name, one.purse) for seat, one in players]
        return self._standings

    def _results(self) -> list[Result]:
        """Those seated; once the game is over, those who left as well."""
        state = self.state
        seated = [Result(seat, p.name, p.purse, [*p.pack]) for seat, p in state.players.items()]
        return sorted((state.departed if state.over else []) + seated, key=lambda one: one.id)

    def saved_state(self) -> NuggetsState:
        eyes = self._board.eyes
        players = self.state.players.items()
        remembering = {seat: replace(one, memory=eyes[seat].memory()) for seat, one in players}
        return replace(self.state, players=remembering)
