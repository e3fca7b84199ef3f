"""After each action, waits for every client's display to agree with the model, and judges them."""

from collections.abc import Sequence

from tickhall.conformance.check import Rule
from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Cells, Client, describe
from tickhall.games.nuggets.check_server.exchange import Exchange
from tickhall.games.nuggets.check_server.game_map import drawn_over
from tickhall.games.nuggets.check_server.model import Model
from tickhall.games.nuggets.check_server.views import Faults, View, spectator_faults


class Observer:
    def __init__(self, exchange: Exchange, model: Model, plays_cs50: bool) -> None:
        self._exchange, self._model, self._plays_cs50 = exchange, model, plays_cs50
        self.views: dict[Client, View] = {}  # Of those who are playing.
        self.spectator: Client | None = None
        self.departed: set[str] = set()  # Letters.
        self._judged: dict[Client, tuple[int, Faults]] = {}  # With its count of displays then.
        self._latest: dict[Client, tuple[int, Faults]] = {}

    def add(self, player: Client) -> None:
        self.views[player] = View(player.letter, self._model, self._plays_cs50)
        self.departed.discard(player.letter)

    def remove(self, player: Client) -> None:
        del self.views[player], self._model.places[player.letter]
        self.departed.add(player.letter)

    async def judge(self, actor: Client | None) -> None:
        self._latest.clear()
        clients = [*filter(None, [self.spectator]), *self.views]
        await self._exchange.wait(lambda: self._is_settled(clients))
        if any(client.is_dismissed for client in clients):
            return
        if self.spectator is not None:
            self._judge_spectator(self.spectator)
        for player in self.views:
            self._judge_player(player, player is actor)

    def _is_settled(self, clients: Sequence[Client]) -> bool:
        """A rule that is broken already is not waited for, or one fault would take all the time."""
        has_failed = self._exchange.check.has_failed
        return any(client.is_dismissed for client in clients) or all(
            has_failed(rule) for client in clients for rule in self._blamed(client)
        )

    def _faults(self, client: Client) -> Faults:
        if self._latest.get(client, (-1,))[0] != client.displays:
            if client in self.views:
                faults = self.views[client].faults(client.cells)
            else:
                faults = spectator_faults(client.cells, self._model, self.departed)
            self._latest[client] = client.displays, faults
        return self._latest[client][1]

    def _is_stale(self, player: Client) -> bool:
        """Whether a display has gone wrong only because the game has moved on."""
        displays, faults = self._judged.get(player, (0, {}))
        return displays == player.displays and bool(self._faults(player).keys() - faults.keys())

    def _blamed(self, client: Client) -> list[Rule]:
        is_stale = client in self.views and self._is_stale(client)
        return [rules.UPDATES] if is_stale else list(self._faults(client))

    def _judge_spectator(self, spectator: Client) -> None:
        check, faults = self._exchange.check, self._faults(spectator)
        for rule in faults:
            if not check.has_failed(rule):
                self._fail(rule, spectator, faults[rule])
        if rules.LEAVE in faults:  # The figures that stay are in the others' way from now on.
            self._model.places |= {spectator.cells[point]: point for point in faults[rules.LEAVE]}
            self.departed.clear()
            self._latest.clear()
        if rules.OVERVIEW not in faults:
            check.passed(rules.OVERVIEW)
        if rules.PLACED not in faults and self._model.first_piles - self._model.occupants().keys():
            check.passed(rules.PLACED)

    def _judge_player(self, player: Client, is_actor: bool) -> None:
        check, faults = self._exchange.check, self._faults(player)
        if self._is_stale(player):
            if not check.has_failed(rules.UPDATES):
                self._fail(rules.UPDATES, player, next(iter(faults.values())))
            return
        if self._judged.get(player, (0,))[0] == player.displays:
            return
        self._judged[player] = player.displays, faults
        if not is_actor:
            check.passed(rules.UPDATES)
        for rule in self.views[player].remember(player.cells, faults):
            if rule not in faults:
                check.passed(rule)
            elif not check.has_failed(rule) or (is_actor and rule is not rules.SELF):
                self._fail(rule, player, faults[rule])  # Others' displays were not waited for.

    def _fail(self, rule: Rule, client: Client, right: Cells) -> None:
        points = sorted(right, key=lambda point: point[::-1])
        shown, wanted = client.cells.get(points[0], " "), right[points[0]]
        more = f", and {len(points) - 1} more cells are wrong" * (len(points) > 1)
        still = " still" * (rule is rules.UPDATES)
        self._exchange.check.fail(
            rule,
            f"The display of {client.party}{still} has {shown!r} for {wanted!r}"
            f" in {describe(points[0])}{more}.",
            expected=drawn_over(client.rows, right),
            got=client.board or "\n",
            differences=points,
        )
