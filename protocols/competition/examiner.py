"""What a game supplies, so that an entrant can be told what is wrong with a bot."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any, NamedTuple, Protocol

from msgspec import Meta, Struct

from actors.storage.replay import Replay
from protocols.wires.polling.outcome import Outcome
from worlds.contract.world import Seat


class Judgement(NamedTuple):
    """Of a reply that counts."""

    action: str | None
    verdict: str
    hint: str = ""  # About the play, which fails no check.


class Position(NamedTuple):
    """One request of a check."""

    title: str
    tick: int
    body: bytes
    headers: str  # Whole lines of the game's own.
    judge: Callable[[bytes], Judgement]  # Given the reply. It raises `BadReply`.


class AccountedTick(Struct):
    tick: int  # As in X-Tickhall-Tick.
    request: dict[str, Any] | None  # None if it was not asked.
    reply: str | None
    outcome: str | None
    ms: int | None
    action: str | None
    counted: bool
    explanation: str
    score: int  # After the tick.
    command: Annotated[str | None, Meta(description="A shell command that sends it again.")] = None


class History(Protocol):
    """One seat's match. Raises `BadReplay`. It is slow for a long one, and is safe in a thread."""

    outcomes: dict[str, int]

    def ticks(self, first: int = 0) -> Iterator[AccountedTick]: ...


class Examiner(Protocol):
    expected: str  # What a reply should be, as in "expected ...".
    longest_deadline_ms: int  # For a check that a server makes.

    def deadline_ms(self, settings: Any) -> int: ...

    def positions(self, settings: Any) -> Sequence[Position]:
        """It may be slow, and is safe in a thread. Raises `BadSetting`."""

    def advice(self, outcome: Outcome, detail: str, body: bytes, location: str = "") -> str:
        """How to mend a reply that did not count."""

    def history(self, replay: Replay, seat: Seat) -> History: ...
