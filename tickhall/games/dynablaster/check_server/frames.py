"""Reads a server's messages, and judges their form. No I/O."""

from typing import Any, NoReturn

import msgspec
from msgspec import Struct

from tickhall.conformance.check import Check, Rule
from tickhall.games.dynablaster.check_server import rules
from tickhall.games.dynablaster.check_server.board import POINTS, SIGNS, Cells, Thing

_EXAMPLE = '{"objects": [{"point": {"x": 0, "y": 0}, "objects": []}]}'
_PLAYER = ("id", "score", "bomb_count")
_NEEDS = {"Player": _PLAYER, "AIPlayer": _PLAYER, "Bomb": ("owner",), "Fire": ("owner",)}
_MAY_DIE = ("Player", "AIPlayer", "Bomb")
_MOST_KNOWN = 1000


class _Point(Struct, gc=False):
    x: int | None = None
    y: int | None = None
    X: int | None = None
    Y: int | None = None


class _Cell(Struct, gc=False):
    point: _Point
    objects: frozenset[Thing]


class _Frame(Struct):
    objects: list[_Cell] | None = None


_decode = msgspec.json.Decoder(_Frame).decode


def as_json(things: frozenset[Thing]) -> str:
    return msgspec.json.encode(sorted(things, key=repr)).decode()


class FrameReader:
    """Ends the scene at a frame that leaves the board in doubt."""

    def __init__(self, check: Check, party: str) -> None:
        self._check, self._party = check, party
        self._known: set[Thing] = set()

    def read(self, message: str | bytes, *, may_be_error: bool) -> Cells:
        """No cells come of a message that is about something else."""
        try:
            listed = _decode(message).objects
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            if may_be_error:
                return {}
            rule = rules.FIELDS if "].objects[" in str(error) else rules.FORM
            self._refuse(rule, f"A frame cannot be read: {error}.", message)
        if listed is None:
            self._check.note(rules.FORM, "Some messages have no `objects`. They were passed over.")
        if not listed:
            return {}
        cells: dict[Any, frozenset[Thing]] = {
            (at.X, at.Y) if (at := cell.point).x is None else (at.x, at.y): cell.objects
            for cell in listed
        }
        if strays := cells.keys() - POINTS:
            if any(None in point for point in strays):
                self._refuse(rules.FORM, "A point lacks its x or its y.", message)
            self._refuse(rules.SIZE, f"The cell {min(strays)} is off the board.", message)
        if listed[0].point.x is None:
            self._check.note(rules.FORM, "Points have X and Y. The spec also spells them x and y.")
        if isinstance(message, bytes):
            self._check.note(
                rules.FORM, "Frames are binary, which a browser does not read as text."
            )
        self._check.passed(rules.FORM)
        for thing in sorted(set[Thing]().union(*cells.values()) - self._known, key=repr):
            self._judge(thing)
        return cells

    def _judge(self, thing: Thing) -> None:
        check, kind = self._check, thing.type
        evidence: dict[str, Any] = {"got": as_json(frozenset([thing])), "parties": [self._party]}
        is_known = kind in SIGNS and thing.state in ("LIVE", "DEAD", "REMOVE")
        check.require(rules.FIELDS, is_known, "An unknown type or state was sent.", **evidence)
        lacks = [name for name in _NEEDS.get(kind, ()) if getattr(thing, name) is None]
        names = " and ".join(lacks).replace("_c", "C")
        check.require(rules.FIELDS, not lacks, f"A {kind} came with no {names}.", **evidence)
        is_removed = thing.state == "REMOVE"
        check.require(rules.REMOVE, not is_removed, f"A {kind} was sent as REMOVE.", **evidence)
        may_be_so = thing.is_live or kind in _MAY_DIE
        check.expect(rules.DEAD, may_be_so, f"A {kind} was sent as DEAD.", **evidence)
        if isinstance(thing.id, int):
            check.note(rules.FIELDS, "Ids are numbers. The spec's example has them as text.")
        if len(self._known) < _MOST_KNOWN:
            self._known.add(thing)

    def _refuse(self, rule: Rule, problem: str, message: str | bytes) -> NoReturn:
        expected = _EXAMPLE if rule is rules.FORM else ""
        self._check.fail(rule, problem, expected=expected, got=message[:300], parties=[self._party])
        self._check.skip(f"{rule.name} failed first")
