"""One run of a client in a terminal against our server, with the steps that scenes are made of."""

import socket
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from protocols.transport.binding import bind
from tickhall.conformance.check import Check, Rule
from tickhall.conformance.program import ClientProgram
from tickhall.conformance.terminal import ClientTerminal, wait_until
from tickhall.games.dynablaster.check_client import reading, rules
from tickhall.games.dynablaster.check_client.board import POINTS, Point
from tickhall.games.dynablaster.check_client.server import Server, open_server

_NO_START = "the client did not send START"
_LEGEND = "# wall, % barrier, . empty, @ player, & bot, o bomb, * fire, ? something else"


@dataclass
class Subject:
    program: ClientProgram
    keys: Mapping[str, str] = field(default_factory=dict)  # By action.
    is_silent: bool = False  # Once that is known, no other scene waits for it.


def judge_opening(check: Check, server: Server) -> None:
    first = next(command for command in server.commands if command != "GETMAP")
    problem, got = "Something else came first.", first or "a malformed message"
    check.require(rules.OPENING, first == "START", problem, expected="START", got=got)
    if server.commands[0] == "GETMAP":
        check.note(rules.OPENING, "It asks for the map before START, which a server may refuse.")


def has_opened(server: Server) -> bool:
    return any(command != "GETMAP" for command in server.commands)


class Game:
    def __init__(self, check: Check, subject: Subject, server: Server, client: ClientTerminal):
        self.check, self.server, self.client, self.keys = check, server, client, subject.keys
        self.board, self.patience_s = server.board, subject.program.patience_s
        self.grace_s = self.patience_s * 0.3  # For what a client need not do.
        self._subject = subject
        self._readers: list[reading.Reader] = []

    async def connect(self) -> None:
        """A client may wait for a key before it connects, or before it starts."""
        server, client = self.server, self.client

        def is_under_way() -> bool:
            return has_opened(server) or (server.is_refusing and server.handshakes > 0)

        def is_waiting() -> bool:
            return server.handshakes > 0 or not client.reads_lines or bool(client.printed.strip())

        await client.until(is_waiting, 2 * self.patience_s)
        if not await self.soon(is_under_way):
            client.press(self.keys.get("start", "enter"))
            await client.until(is_under_way, self.patience_s * (1 if server.handshakes else 2))

    async def start(self) -> None:
        await self.connect()
        if not has_opened(self.server):
            self._subject.is_silent = True
            what = "No START arrived" if self.server.handshakes else "No WebSocket was opened"
            advice = "START. If it takes a key other than Enter, give --key start=KEY."
            self.fail(rules.OPENING, what, advice)
            self.check.skip(_NO_START)
        judge_opening(self.check, self.server)

    async def find_board(self) -> str | None:
        """Judges the first map. Returns why the screen cannot be read, if it cannot."""
        seen: list[str] = []
        found: list[reading.Reader] = []

        def is_found() -> bool:
            if (looks := self.client.looks) != seen:
                seen[:], found[:] = looks, reading.find_readers(looks, self.board)
                self._readers = [reader for reader in found if reader.is_right]
            return bool(self._readers)

        if await self.client.until(is_found):
            self.check.passed(rules.MAP)
            return None
        plain = [reader for reader in found if reader.is_plain]
        if self.has_exited():
            self.fail(rules.MAP, "After the first map", "the board on the screen")
            self.check.skip(f"{rules.MAP.name} failed first")
        if plain and not any(reader.is_consistent for reader in found):
            readings = (reading.first_reading(one, seen, self.board) for one in plain)
            best = min(readings, key=lambda one: len(one.wrong))
            self._fail_board(rules.MAP, "The first map is not drawn as sent", best)
            self.check.skip(f"{rules.MAP.name} failed first")
        return "no board of equal cells was recognised in the client's terminal"

    async def join(self) -> None:
        await self.start()
        if (why := await self.find_board()) is not None:
            self.check.skip(why)

    async def expect_drawn(self, rule: Rule, problem: str, cells: Iterable[Point]) -> bool:
        """Judges only these cells, so that each fault is laid to its own rule."""

        judged = set(cells)

        def best() -> reading.Reading:
            looks = self.client.looks
            readings = (reader.read(looks, self.board, judged) for reader in self._readers)
            return min(readings, key=lambda one: len(one.wrong))

        if await self.client.until(lambda: not best().wrong) and self.client.exit_code is None:
            self.check.passed(rule)
            return True
        if self.client.exit_code is None:
            self._fail_board(rule, problem, best())
        else:
            self.fail(rule, problem, "the board on the screen")
        return False

    async def soon(self, condition: Callable[[], object]) -> bool:
        """A short wait, on which no failure may depend."""
        return await self.client.until(condition, self.grace_s)

    async def hears(self, condition: Callable[[], object]) -> bool:
        """Waits on after an exit, for what the client sent just before it."""
        return await self.client.until(condition) or (
            self.has_exited() and await wait_until(condition, self.grace_s)
        )

    def has_exited(self) -> bool:
        return self.client.exit_code is not None

    def expect_no_crash(self, rule: Rule, when: str) -> bool:
        if self.client.has_crashed:
            self.fail(rule, when, "no crash")
        else:
            self.check.passed(rule)
        return not self.client.has_crashed

    def fail(self, rule: Rule, problem: str, expected: str) -> None:
        problem = f"{problem}: the client {self.client.state}."
        self.check.fail(rule, problem, expected=expected, got=self.client.last_screen)

    def _fail_board(self, rule: Rule, problem: str, found: reading.Reading) -> None:
        expected = reading.picture({point: self.board.sign(point) for point in POINTS})
        problem = f"{problem}. The screen is given in our signs: {_LEGEND}."
        got = reading.picture(found.signs)
        self.check.fail(rule, problem, expected=expected, got=got, differences=found.wrong)


@asynccontextmanager
async def open_game(check: Check, subject: Subject, *, refuse: bool = False) -> AsyncIterator[Game]:
    if subject.is_silent:
        check.skip(_NO_START)
    program = subject.program
    async with open_server(
        check, program.host, bind(program.host, 0, socket.SOCK_STREAM)
    ) as server:
        server.is_refusing = refuse
        async with program.start(check, port=server.port, url=server.url, name="Ada") as client:
            yield Game(check, subject, server, client)
