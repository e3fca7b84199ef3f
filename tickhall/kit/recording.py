"""A game that was played for a check: its inputs, and what each one led to."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from actors.storage import formats
from tickhall.kit.comparing import difference, saved_difference
from tickhall.kit.findings import calling
from worlds.contract.settings import with_changes
from worlds.contract.world import AnyWorld


class Outcome(Struct, frozen=True):
    saved: bytes
    answers: bytes  # From `answers_of`.


class Recording(Struct):
    seed: int
    settings: dict[str, Any]  # Those that differ from the defaults.
    has_json_views: bool
    entries: list[bytes] = []  # As a journal stores them.
    outcomes: list[Outcome] = []  # Of `create`, and then of each entry.

    def create(self, rules: type[AnyWorld], seed: int | None = None) -> AnyWorld:
        settings = with_changes(settings_type(rules)(), self.settings)
        with calling("`create`", "Give each field that you add to the state a default."):
            return rules.create(settings, self.seed if seed is None else seed)

    def inputs(self, rules: type[AnyWorld]) -> Iterator[formats.Entry]:
        part = formats.encode([msgspec.Raw(entry) for entry in self.entries])
        return formats.read_parts(rules, [part])

    def mismatch(self, index: int, world: AnyWorld, *, state_only: bool = False) -> str | None:
        """How a world differs from the recorded one after `index` entries."""
        recorded = self.outcomes[index]
        if (saved := world.save()) != recorded.saved:
            return f"at tick {world.state.tick}, {saved_difference(recorded.saved, saved)}"
        if not state_only and (now := answers_of(world, self.has_json_views)) != recorded.answers:
            one, other = msgspec.json.decode(recorded.answers), msgspec.json.decode(now)
            key = next((key for key in one if one[key] != other.get(key)), None)
            if key is not None:
                return f"at tick {world.state.tick}, {difference(one[key], other.get(key), key)}"
        return None


def settings_type(rules: type[AnyWorld]) -> Any:
    return next(
        one.type for one in msgspec.structs.fields(rules.state_type) if one.name == "settings"
    )


def answers_of(world: AnyWorld, with_views: bool) -> bytes:
    """All that the server asks of a world, as JSON."""
    seats = world.seats()
    answers: dict[str, object] = {
        "ready": bool(world.ready),
        "seats()": dict(seats),
        "standings()": list(world.standings()),
        **{f"can_act({seat!r})": bool(world.can_act(seat)) for seat in seats},
    }
    if with_views:
        answers |= {f"view({seat!r})": world.view(seat) for seat in (*seats, None)}
    # The order of a set in a view means nothing to a client.
    return msgspec.json.encode(msgspec.to_builtins(answers, order="deterministic", str_keys=True))
