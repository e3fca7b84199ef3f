"""Scenes about what a client sends: actions, and messages that are none."""

from contextlib import AsyncExitStack

import trio

from protocols.wires.actions import BadAction, read_action
from tickhall.load.stock.choosing import CannotChoose, Chooser, Strategy
from tickhall.stock_checks import rules
from tickhall.stock_checks.client import PATIENCE_S, Client
from tickhall.stock_checks.session import Session
from tickhall.system.errors import CommandError

_NO_COMMANDS = ("", "not JSON", "[]", "{}", '{"action": null}', '{"leave": false}', '{"jump": 1}')
_ODD_ACTIONS = ('{"type": "no such action"}', '"no such action"', "[[0.5]]")
_MOST_SEATS = 26
_START_WITHIN_S, _TURN_S = 0.2, 0.05
_ENOUGH_TICKS, _ENOUGH_S = 12, 3
_LAST_ERRORS_S = 0.3


async def send_bad_messages(session: Session) -> None:
    messages = list(_NO_COMMANDS)
    for action in _ODD_ACTIONS:
        try:
            read_action(action.encode(), session.plugin.versions.newest)
        except BadAction:
            messages.append(f'{{"action": {action}}}')
    session.check.random.shuffle(messages)
    async with session.seated(game="new") as client:
        for message in (*messages, messages[0]):  # The last shows that the socket is still open.
            client.errors = 0
            await client.send(message)
            is_answered = await client.until(lambda: client.errors)
            client.stop_if_over()
            outcome = "The socket closed at" if client.is_closed else "No error came for"
            client.require(rules.ERROR, is_answered, f"{outcome} the message {message!a}.")


async def play(session: Session) -> None:
    """In every seat that the game needs, with the plug-in's bot or the controls that it draws."""
    check, plugin = session.check, session.plugin
    query = {"scenes": "1"} if plugin.draw else {}
    async with AsyncExitStack() as stack:
        first = await stack.enter_async_context(session.seated(game="new", **query))
        if plugin.draw:
            first.require(rules.SCENE, first.shown.scene, "A view has no scene.")
        clients = [first]
        while not await first.until(lambda: first.shown.state != "waiting", _START_WITHIN_S):
            client = await stack.enter_async_context(session.open(game=first.game, **query))
            if not await client.take_seat() or client.game != first.game:
                break
            clients.append(client)
            if len(clients) == _MOST_SEATS:
                break
        if not await first.until(lambda: first.shown.state == "running"):
            check.skip("the game did not begin")
        try:
            strategy = Strategy(plugin, plugin.defaults, classes={})
        except CommandError:
            check.skip("the plug-in has no bot or controls to choose actions with")
        await _Play(session, clients, strategy).run()


class _Play:
    def __init__(self, session: Session, clients: list[Client], strategy: Strategy) -> None:
        self._check, self._clients = session.check, clients
        self._chooser, self._needs_scenes = Chooser(strategy), strategy.needs_scenes
        self._first_tick, self._began = clients[0].shown.tick, trio.current_time()
        self._has_acted = False
        self._longest_s = PATIENCE_S + 2 * getattr(strategy.settings, "tick_ms", 0) / 1000

    @property
    def _ticks(self) -> int:
        return max(client.shown.tick for client in self._clients) - self._first_tick

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            for client in self._clients:
                nursery.start_soon(self._play, client)
        if not self._has_acted:
            self._check.skip("no player had an action to send")
        for client in self._clients:
            problem = "An action of the game got an error."
            client.require(rules.ACCEPTED, not client.errors, problem, got=client.last_error)
        has_gone_on = self._ticks > 0 or any(client.reason for client in self._clients)
        problem = f"The game stayed at tick {self._first_tick}."
        self._check.expect(rules.PLAYED, has_gone_on, problem)

    def _is_over(self) -> bool:
        spent_s = trio.current_time() - self._began
        is_enough = self._ticks >= (_ENOUGH_TICKS if spent_s < _ENOUGH_S else 1)
        return (is_enough and self._has_acted) or spent_s > self._longest_s

    async def _play(self, client: Client) -> None:
        actions: list[bytes] = []
        while not (self._is_over() or client.is_closed or client.errors):
            # Out of turn, the last ones go once more.
            for action in (actions := self._choose(client) if client.shown.can_act else actions):
                await client.send(f'{{"action": {action.decode()}}}')
                self._has_acted = True
            actions = actions if client.shown.can_act else []
            await client.until(lambda: False, _TURN_S)
        await client.until(lambda: client.errors, _LAST_ERRORS_S)
        if client.is_closed:
            client.require(
                rules.END, client.reason, "The socket closed in mid-game, with no `end`."
            )

    def _choose(self, client: Client) -> list[bytes]:
        scene = client.shown.scene if self._needs_scenes else None
        try:
            return self._chooser.choose(client.seat, client.view, scene, self._check.random)
        except CannotChoose as error:
            self._check.interrupt(str(error))
