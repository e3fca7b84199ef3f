"""The one game that all the scenes share, since most servers exit when it ends."""

from typing import NoReturn

from tickhall.conformance.check import Check, Rule
from tickhall.games.nuggets.check_server import rules
from tickhall.games.nuggets.check_server.client import Client
from tickhall.games.nuggets.check_server.exchange import Exchange
from tickhall.games.nuggets.check_server.model import Model
from tickhall.games.nuggets.check_server.network import Network
from tickhall.games.nuggets.check_server.observer import Observer
from tickhall.games.nuggets.check_server.purses import Purses
from tickhall.games.nuggets.check_server.rules import Spec


class Session:
    model: Model
    observer: Observer

    def __init__(self, network: Network, spec: Spec) -> None:
        self.spec, self.exchange = spec, Exchange(network, spec)
        self.purses = Purses(spec.plays_cs50)
        self.why_over = ""  # Once nothing more can be played.
        self.has_ended_well = False
        self.broken_keys: set[str] = set()
        self.former: dict[Client, int] = {}  # Those who have gone, with the news that they had had.
        self._spectators = 0

    @property
    def check(self) -> Check:
        return self.exchange.check

    @property
    def players(self) -> list[Client]:
        return list(self.observer.views)

    def learn_map(self, spectator: Client) -> None:
        self.model = Model(spectator.rows, spectator.cells, self.spec.plays_cs50)
        self.observer = Observer(self.exchange, self.model, self.spec.plays_cs50)
        self.observer.spectator = spectator

    def new_spectator(self) -> Client:
        self._spectators += 1
        return self.exchange.new_client(f"spectator {self._spectators}")

    def stop(self, why: str) -> NoReturn:
        """Ends this scene and all later ones, after a failure."""
        self.why_over = why
        self.check.skip(why)

    def give_up(self, why: str) -> NoReturn:
        """The same where no rule is broken, yet the run must not pass."""
        self.why_over = why
        self.check.interrupt(why)

    async def judge(self, actor: Client | None = None, piles: int = 0) -> None:
        """Judges all that has come of an action, in which `actor` took so many piles."""
        if actor is not None and piles:
            if not self.model.piles:
                await self._judge_ending(actor, piles)
            await self._await_gold(actor, piles)
        await self.observer.judge(actor)
        self.expect_game_to_go_on()
        if actor is not None:
            self.purses.judge(self.check, actor, piles)
        for client in (*self.players, *filter(None, [self.observer.spectator])):
            self.purses.judge(self.check, client)

    async def _await_gold(self, finder: Client, piles: int) -> None:
        def finds() -> int:
            return sum(gold.found > 0 for gold in finder.golds)

        if not self.check.has_failed(rules.COLLECT):
            await self.exchange.wait(lambda: finds() or finder.is_dismissed)
            await self.exchange.wait(lambda: finds() >= piles, 1.0)  # One GOLD may tell of all.

    def expect_game_to_go_on(self) -> None:
        if self.exchange.is_port_closed:
            self.server_has_gone("The server's port has closed, so it has exited or crashed")
        for player in self.players:
            problem = f"{player.party} was sent away with {len(self.model.piles)} piles left."
            evidence = {"got": player.latest[:80]}
            if not self.check.expect(rules.NOT_EARLY, not player.is_dismissed, problem, **evidence):
                self.stop("the server ended play early")

    async def expect_server_to_answer(self) -> None:
        """For when an action has met with silence. A new spectator asks how things stand."""
        old, probe = self.observer.spectator, self.new_spectator()
        await self.exchange.send(probe, "SPECTATE")
        if not await self.exchange.wait(lambda: probe.heard):
            self.expect_game_to_go_on()
            self.server_has_gone("The server answers nobody, so it has hung or cannot be reached")
        if await self.exchange.wait(lambda: probe.displays, 1.0) or (old and old.was_sent_away):
            self.observer.spectator = probe

    def server_has_gone(self, problem: str, rule: Rule = rules.RUNNING) -> NoReturn:
        self.check.fail(rule, f"{problem}.")
        self.stop("the server had stopped")

    async def _judge_ending(self, finder: Client, piles: int) -> NoReturn:
        check, players = self.check, self.players
        await self.exchange.wait(lambda: all(one.summary is not None for one in players))
        self.purses.judge_last_find(check, finder, piles)
        ending = "GAMEOVER or QUIT GAME OVER:" if self.spec.speaks_cs50 else "GAMEOVER"
        for player in players:
            check.expect(
                rules.END,
                player.summary is not None,
                f"{player.party} was not told that the game is over.",
                expected=f"{ending}, a newline and the summary",
                got=player.latest[:80],
                parties=[finder.party, player.party],
            )
        for summary in {one.summary for one in players if one.summary is not None}:
            self.purses.judge_summary(check, summary, players)
            self._judge_names(summary)
        self.has_ended_well = not check.has_failed(rules.END)
        check.passed(rules.RUNNING)
        self.stop("the game ended before the situation arose")

    def _judge_names(self, summary: str) -> None:
        named = [one for one in self.players if " " in one.name and one.name.split()[0] in summary]
        if not named:
            self.check.not_reached(rules.NAMES, "the summary gives no names, which is allowed")
        for player in named:
            problem = f"The summary has only part of the name {player.name!r}."
            evidence = {"got": f"{summary}\n", "parties": [player.party]}
            self.check.expect(rules.NAMES, player.name in summary, problem, **evidence)

    def leave(self) -> None:
        """Frees the seats that the checker still holds, however it has ended."""
        for client in self.exchange.clients:
            if client.grid and not (client.is_dismissed or client in self.former):
                self.exchange.send_last(client, b"KEY Q")
