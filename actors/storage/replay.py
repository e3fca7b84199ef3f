"""The replay file, and playing one back.

A file is one line, `tickhall replay VERSION LENGTH CHECKSUM`, and then that many bytes: a `Replay`
in MessagePack, deflated. The checksum finds accidents. `playback` finds the rest, by running the
game again.
"""

import hashlib
import re
import zlib
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from actors.storage import formats
from actors.storage.formats import Chunk, Fault, PollRecord, Report, Step
from worlds.contract.rules import Rules, UnknownVersion
from worlds.contract.world import AnyWorld, Seat, Standing

VERSION = 1
_HEADER = re.compile(rb"tickhall replay (\d{1,9}) (\d{1,12}) ([0-9a-f]{32})\n")
_LARGEST_BYTES = 1 << 29


class BadReplay(Exception):
    """The message says what is wrong, in one line."""


class Replay(Struct):
    result: Report
    chunks: list[Chunk]

    @property
    def fault(self) -> Fault | None:
        return self.chunks[-1].fault

    def rules_among(self, rules: Rules) -> type[AnyWorld]:
        """The version that the game was played under."""
        try:
            return rules.of(self.chunks[0].start or b"")
        except (UnknownVersion, ValueError) as error:
            raise BadReplay(str(error)) from None

    def replies(self, rules: type[AnyWorld]) -> dict[int, list[PollRecord]]:
        """By the tick that they were for, counted from 1."""
        found: dict[int, list[PollRecord]] = {}
        for chunk in self.chunks:
            for entry in _entries(rules, chunk.parts):
                if isinstance(entry, PollRecord):
                    found.setdefault(entry.tick + 1, []).append(entry)
        return found


def _checksum(body: bytes) -> bytes:
    return hashlib.blake2b(body, digest_size=16).hexdigest().encode()


def write_replay(result: Report, chunks: list[bytes]) -> bytes:
    result = msgspec.structs.replace(
        result, holders=(), custom=False, cut_short=False, reseated=False
    )
    body = zlib.compress(formats.encode({"result": result, "chunks": list(map(Raw, chunks))}), 9)
    return b"tickhall replay %d %d %b\n" % (VERSION, len(body), _checksum(body)) + body


def read_replay(data: bytes) -> Replay:
    if not (header := _HEADER.match(data)):
        started = data and b"tickhall replay ".startswith(data[:16])
        raise BadReplay(
            "its first line is cut short or altered" if started else "it is not a replay"
        )
    if (version := int(header[1])) > VERSION:
        raise BadReplay(f"it is from a newer release (format {version}; this one reads {VERSION})")
    body, length = data[header.end() :], int(header[2])
    if len(body) < length:
        raise BadReplay(f"it is truncated: {length - len(body)} bytes are missing")
    if len(body) != length or _checksum(body) != header[3] or version < 1:
        raise BadReplay("it has been altered: the checksum does not match")
    try:
        unpacked = zlib.decompressobj().decompress(body, _LARGEST_BYTES)
        replay = msgspec.msgpack.decode(unpacked, type=Replay)
    except (zlib.error, msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadReplay(f"it has been altered: {error}") from None
    if not replay.chunks or replay.chunks[0].start is None:
        raise BadReplay("it has no first state")
    return replay


class Playback:
    """Runs a replay again, and raises `BadReplay` wherever it comes out differently."""

    world: AnyWorld

    def __init__(self, replay: Replay, rules: type[AnyWorld]) -> None:
        self._replay, self._rules = replay, rules
        self.gaps: list[tuple[int, int]] = []  # Ticks, from and to, that were never saved.
        self.fault: Exception | None = None  # What a failed game's last input raises here.

    def ticks(self) -> Iterator[list[tuple[Seat, Any]]]:
        """Pauses just before the first tick and after each, with the actions that were played."""
        shown, position = False, 0
        for chunk in self._replay.chunks:
            if chunk.position != position or position == 0:
                self._jump_to(chunk)
            position = chunk.position + len(chunk.parts)
            for entry in _entries(self._rules, chunk.parts):
                if isinstance(entry, Step) and not shown:
                    shown = True
                    yield []
                self._apply(entry)
                if isinstance(entry, Step):
                    yield entry.actions
            if (chunk.digest or not chunk.fault) and self.world.digest() != chunk.digest:
                raise BadReplay(
                    f"the state at tick {self.world.state.tick} is not the one recorded; "
                    "the rules may have changed with no new version"
                )
        if not shown:
            yield []
        self._check_the_ending()

    def standings(self) -> list[Standing]:
        """At the last tick they are the result: players may leave after it, and rules then may
        list those who have left.
        """
        result = self._replay.result
        return result.players if self.world.state.tick == result.tick else self.world.standings()

    def _jump_to(self, chunk: Chunk) -> None:
        before = self.world.state.tick if hasattr(self, "world") else 0
        if chunk.start is None:
            raise BadReplay(f"what follows tick {before} is missing")
        try:
            self.world = self._rules.restore(chunk.start)
        except Exception as error:
            raise BadReplay(f"a state in it cannot be read: {error}") from None
        if chunk.position:
            self.gaps.append((before, self.world.state.tick))

    def _apply(self, entry: formats.Entry) -> None:
        tick = self.world.state.tick
        try:
            formats.apply(self.world, entry)
        except Exception as error:
            raise BadReplay(f"an input after tick {tick} cannot be played: {error!r}") from None

    def _check_the_ending(self) -> None:
        world, result = self.world, self._replay.result
        if (world.state.tick, list(world.standings())) != (result.tick, result.players):
            raise BadReplay("the result is not what the play leads to")
        if (fault := self._replay.fault) is not None:
            entries = _entries(self._rules, [fault.part])
            try:
                copy = self._rules.restore(world.save())
                for entry in entries:
                    formats.apply(copy, entry)
                formats.checked_standings(copy)
            except Exception as error:
                self.fault = error


def _entries(rules: type[AnyWorld], parts: list[Raw]) -> list[formats.Entry]:
    try:
        return list(formats.read_parts(rules, parts))
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadReplay(f"an input in it cannot be read: {error}") from None
