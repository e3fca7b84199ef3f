"""One run of a client against our server, with the steps that scenes are made of."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from string import ascii_uppercase

import trio

from protocols.transport.binding import bind
from tickhall.conformance.check import Check, Rule
from tickhall.conformance.program import ClientProgram
from tickhall.conformance.terminal import ClientTerminal
from tickhall.games.nuggets.check_client import pictures, rules
from tickhall.games.nuggets.check_client.server import Message, Server

NAMES = ("Ada", "Grace", "Edsger", "Barbara", "Niklaus", "Radia", "Dennis", "Frances")


@dataclass
class Subject:
    program: ClientProgram
    dialect: str = "original"
    # Once a fault is known, no other scene waits for it or lays it to another rule.
    is_silent: bool = False
    draws_wrongly: bool = False


class Game:
    def __init__(
        self, check: Check, subject: Subject, server: Server, client: ClientTerminal, name: str
    ) -> None:
        self.check, self.server, self.client, self.name = check, server, client, name
        self.is_original = subject.dialect == "original"
        self.grace_s = subject.program.patience_s * 0.3  # For what a client need not do.
        self.letter = check.random.choice(ascii_uppercase)
        self.picture = pictures.usual_map(check.random)
        self.is_player = True
        self._subject = subject

    async def first_message(self) -> Message | None:
        starting_s = 3 * self._subject.program.patience_s
        heard = await self.client.until(lambda: self.server.messages, starting_s)
        return self.server.messages[0] if heard else None

    async def hear_opening(self, *, needs_player: bool = False) -> Message:
        expected = f"PLAY {self.name}, or SPECTATE"
        if (message := await self.first_message()) is None:
            self._subject.is_silent = True
            self.fail(rules.OPENING, "Nothing arrived", expected)
            self.check.skip("the client sent nothing")
        is_opening, got = message.word in ("PLAY", "SPECTATE"), message.datagram
        problem = "The first message is neither."
        self.check.require(rules.OPENING, is_opening, problem, expected=expected, got=got)
        self.is_player = message.word == "PLAY"
        if needs_player and not self.is_player:
            self.check.skip("the client only watched; put {name} in its command")
        return message

    def welcome(self) -> list[str]:
        """Peoples the map, and returns the answer to the opening."""
        others = ascii_uppercase.replace(self.letter, "")[:3]
        self.add_signs("@" * self.is_player + others + "*****")
        grid = f"GRID {len(self.picture)} {len(self.picture[0])}"
        gold = ["GOLD 0 0 250"] * (not self.is_original)  # The first draft waits for a find.
        return [*[f"OK {self.letter}"] * self.is_player, grid, *gold, self.display()]

    async def join(self, *, needs_player: bool = False, needs_screen: bool = True) -> None:
        await self.hear_opening(needs_player=needs_player)
        self.server.send(*self.welcome())
        is_shown = await self.expect_shown(rules.DRAWN, "The first DISPLAY is not shown as sent")
        if not is_shown and (needs_screen or self.has_exited()):
            self.check.skip(f"{rules.DRAWN.name} failed first")

    def add_signs(self, signs: str) -> None:
        self.picture = pictures.with_signs(self.picture, signs, self.check.random)

    def display(self) -> str:
        head = "DISPLAY " if self.is_original else "DISPLAY\n"
        return head + "".join(f"{row}\n" for row in self.picture)

    def quit_message(self, why: str) -> str:
        return "QUIT" if self.is_original else f"QUIT {why}"

    def is_shown(self) -> bool:
        return pictures.is_shown(self.picture, self.client.screen)

    async def expect_shown(self, rule: Rule, problem: str) -> bool:
        wait = self.soon if self._subject.draws_wrongly else self.client.until
        if await wait(self.is_shown):
            self.check.passed(rule)
            return True
        if self._subject.draws_wrongly:
            self.check.not_reached(rule, f"{rules.DRAWN.name} failed first")
            return False
        self._subject.draws_wrongly = rule is rules.DRAWN
        part = pictures.nearest_part(self.picture, self.client.screen)
        if part is None or self.client.exit_code is not None:
            self.fail(rule, problem, "the map on the screen")
        else:
            expected, got = "\n".join(self.picture), "\n".join(part)
            self.check.fail(rule, f"{problem}.", expected=expected, got=got)
        return False

    async def require_shown(self, rule: Rule, problem: str) -> None:
        if not await self.expect_shown(rule, problem):
            self.check.skip(f"{rule.name} failed first")

    async def require_playing(self, rule: Rule, after: str) -> None:
        """A client shows that it plays on by drawing one more pile."""
        self.add_signs("*")
        self.server.send(self.display())
        await self.require_shown(rule, f"The DISPLAY after {after} is not shown as sent")

    async def soon(self, condition: Callable[[], object]) -> bool:
        """A short wait, on which no failure may depend."""
        return await self.client.until(condition, self.grace_s)

    def has_exited(self) -> bool:
        return self.client.exit_code is not None

    def expect(self, rule: Rule, holds: object, problem: str, expected: str) -> bool:
        """A crash fails whichever rule is being judged."""
        if holds and not self.client.has_crashed:
            self.check.passed(rule)
            return True
        self.fail(rule, problem, expected)
        return False

    def fail(self, rule: Rule, problem: str, expected: str) -> None:
        problem = f"{problem}: the client {self.client.state}."
        self.check.fail(rule, problem, expected=expected, got=self.client.last_screen)


@asynccontextmanager
async def open_game(
    check: Check, subject: Subject, name: str | None = None, size: tuple[int, int] = (50, 132)
) -> AsyncIterator[Game]:
    """An empty `name` starts a spectator. `size` is the window's rows and columns."""
    if subject.is_silent:
        check.skip("the client sent nothing")
    name = check.random.choice(NAMES) if name is None else name
    with bind(subject.program.host, 0, socket.SOCK_DGRAM) as sock:
        server = Server(check, sock, has_comments=subject.dialect == "original")
        starting = subject.program.start(
            check, port=server.port, name=name, rows=size[0], columns=size[1]
        )
        async with starting as client, trio.open_nursery() as nursery:
            nursery.start_soon(server.keep_receiving)
            yield Game(check, subject, server, client, name)
            nursery.cancel_scope.cancel()
