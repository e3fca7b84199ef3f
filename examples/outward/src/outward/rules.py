"""The rules of Outward."""

from collections.abc import Sequence
from typing import Annotated, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

import tickhall

from .cards import DECK, Card, fits
from .messages import Action, Draw, Lay, PublicPlayer, View

SEATS = "ABCD"
HAND_SIZE = 9


class Settings(tickhall.Settings, frozen=True, kw_only=True):
    players: Annotated[int, Meta(ge=2, le=len(SEATS), description="How many are dealt in.")] = 2
    rounds: Annotated[int, Meta(ge=1, le=100, description="The length of a game.")] = 2
    bot_step_ms: Annotated[int, Meta(ge=10, le=60_000, description="How often bots move.")] = 700


class Player(Struct):
    name: str
    role: tickhall.Role
    hand: list[Card] = []
    score: int = 0


class State(tickhall.State, kw_only=True):
    settings: Settings
    players: dict[str, Player] = {}  # By seat, in the order of play.
    departed: list[tickhall.Standing] = []
    pile: list[Card] = []
    table: list[Card] = []
    round: int = 0  # 0 until the first deal.
    turn: str | None = None
    last_event: str = ""


class Outward(tickhall.World[State, Action, View]):
    version = 1
    state_type = State
    action_type = Action
    view_type = View

    @classmethod
    def create(cls, settings: Settings, seed: int, expected_players: int = 0) -> Self:
        """Waits for all the bots that the game is created with, since none can join later."""
        players = min(max(settings.players, expected_players), len(SEATS))
        return super().create(replace(settings, players=players), seed)

    @property
    def ready(self) -> bool:
        return self.state.round > 0

    @property
    def is_full(self) -> bool:
        return self.ready

    def join(self, name: str, role: tickhall.Role) -> str:
        state = self.state
        if self.ready:
            raise tickhall.Refused("the cards have been dealt")
        seat = next(seat for seat in SEATS if seat not in state.players)
        state.players[seat] = Player(name, role)
        if len(state.players) == state.settings.players:
            self._deal()
        return seat

    def leave(self, seat: str) -> None:
        state = self.state
        if state.turn == seat:
            self._pass_turn(seat)
        player = state.players.pop(seat)
        if self.ready:
            state.departed.append(tickhall.Standing(seat, player.name, player.score))
            state.last_event = f"{player.name} left"
            # The rows cannot be finished without these cards.
            self._shuffle_pile([*state.pile, *player.hand])
            state.over = len(state.players) < 2

    def can_act(self, seat: str) -> bool:
        return seat == self.state.turn and not self.state.over

    def step(self, actions: Sequence[tuple[str, Action]]) -> None:
        self.state.tick += 1
        for seat, action in actions:
            playable = self._playable(seat)
            if isinstance(action, Lay) and action.card in playable:
                self._lay(seat, action.card)
            elif isinstance(action, Draw) and self.can_act(seat) and not playable:
                self._draw(seat)

    def _playable(self, seat: str) -> tuple[Card, ...]:
        hand = self.state.players[seat].hand if self.can_act(seat) else []
        return tuple(card for card in sorted(hand) if fits(card, self.state.table))

    def _lay(self, seat: str, card: Card) -> None:
        state, player = self.state, self.state.players[seat]
        player.hand.remove(card)
        state.table.append(card)
        state.last_event = f"{player.name} laid the {card}"
        if player.hand:
            self._pass_turn(seat)
        else:
            self._finish_round(player)

    def _draw(self, seat: str) -> None:
        state, player = self.state, self.state.players[seat]
        state.last_event = f"{player.name} {'drew a card' if state.pile else 'passed'}"
        if state.pile:
            player.hand.append(state.pile.pop())
        self._pass_turn(seat)

    def _pass_turn(self, seat: str) -> None:
        seats = list(self.state.players)
        self.state.turn = seats[(seats.index(seat) + 1) % len(seats)]

    def _finish_round(self, winner: Player) -> None:
        state = self.state
        points = sum(len(player.hand) for player in state.players.values())
        winner.score += points
        state.last_event = f"{winner.name} won round {state.round} (+{points})"
        if state.round < state.settings.rounds:
            self._deal()
        else:
            state.over = True

    def _deal(self) -> None:
        state = self.state
        self._shuffle_pile(DECK)
        for player in state.players.values():
            player.hand = [state.pile.pop() for _ in range(HAND_SIZE)]
        state.table = []
        state.turn = list(state.players)[state.round % len(state.players)]
        state.round += 1

    def _shuffle_pile(self, cards: Sequence[Card]) -> None:
        self.state.pile = self.state.rng.sample(cards, len(cards))

    def view(self, seat: str | None) -> View:
        state = self.state
        return View(
            seat=seat,
            hand=tuple(sorted(state.players[seat].hand)) if seat else (),
            playable=self._playable(seat) if seat else (),
            table=tuple(state.table),
            pile=len(state.pile),
            players=tuple(
                PublicPlayer(key, one.name, len(one.hand)) for key, one in state.players.items()
            ),
            turn=None if state.over else state.turn,
            round=state.round,
            rounds=state.settings.rounds,
            last_event=state.last_event,
            over=state.over,
        )

    def seats(self) -> dict[str, tickhall.Role]:
        return {seat: player.role for seat, player in self.state.players.items()}

    def standings(self) -> list[tickhall.Standing]:
        players = self.state.players.items()
        seated = [tickhall.Standing(seat, one.name, one.score) for seat, one in players]
        return [*seated, *self.state.departed]
