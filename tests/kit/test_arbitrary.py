import enum
from dataclasses import dataclass
from random import Random
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

import msgspec
import pytest
from msgspec import Meta, Struct

from protocols.wires.arbitrary import ArbitraryActions


class Way(enum.Enum):
    UP = "up"
    DOWN = "down"


class Point(NamedTuple):
    x: int
    y: int


class Bid(TypedDict):
    amount: float


@dataclass
class Say:
    text: str | None


class Packed(Struct, array_like=True, tag=1):
    way: Way


class Tree(Struct, tag_field="kind", tag="tree", rename="camel"):
    is_leaf: bool
    branches: "list[Tree]"


def made(action_type, model=None):
    actions = ArbitraryActions(type("Rules", (), {"action_type": action_type}), Random(1))
    return [actions.make(["A", "B"], model) for _ in range(200)]


@pytest.mark.parametrize(
    "action_type",
    [
        *(str, int, float, bool, Any, Way, Point, Bid, Say, Packed, Tree, Literal["a", 1]),
        *(tuple[int, str], tuple[int, ...], frozenset[Way], dict[int, bool]),
        Annotated[list[int], Meta(min_length=5, max_length=5)],
        Annotated[str, Meta(min_length=4, max_length=4)],
        Annotated[int, Meta(gt=5000, lt=6000, multiple_of=7)],
        Annotated[float, Meta(gt=0, lt=1)],
    ],
    ids=str,
)
def test_any_type_gives_varied_actions(action_type):
    actions = made(action_type)
    assert actions.count(None) < 10
    assert len({msgspec.json.encode(one) for one in actions if one is not None}) > 1


def test_numbers_reach_their_limits_and_text_may_be_a_seat():
    assert {-1, 0, -(2**63), 2**64 - 1} <= set(made(int))
    assert set(made(Annotated[int, Meta(ge=3, le=7)])) == {3, 4, 5, 6, 7}
    assert {"A", "B", ""} <= set(made(str))


def test_a_model_has_one_part_changed():
    assert {(one.x == 777) + (one.y == 888) for one in made(Point, Point(777, 888))} == {1}
