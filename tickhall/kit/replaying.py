"""Plays a recorded game again in this process, in each of the ways that a server may."""

from collections.abc import Callable

from actors.storage import formats
from tickhall.kit.comparing import difference, saved_difference
from tickhall.kit.findings import Finding, calling
from tickhall.kit.recording import Recording
from worlds.contract.world import AnyWorld

_OUTSIDE = "The game depends on something outside its state:"
_ONLY_THE_STATE = "It did not the first time, so it depends on something outside its state."


def check_replays(rules: type[AnyWorld], recording: Recording) -> None:
    # With no views asked for, as in a recovery.
    _expect_the_same_again(first_mismatch(rules, recording, state_only=True))
    if fault := first_mismatch(rules, recording, _restored):
        _expect_the_same_again(first_mismatch(rules, recording))  # Saving may not be to blame.
        raise Finding(
            f"{_OUTSIDE} saved and restored after each input, {fault}. Keep all that changes in"
            " `self.state`, and none of it in other attributes of `self`. Put no object in two"
            " places of the state, since it is restored as two."
        )
    if fault := _first_mismatch_beside_others(rules, recording):
        raise Finding(
            f"{_OUTSIDE} played beside other games, {fault}."
            " Keep nothing that changes in a module or a class, which all games share."
        )


def _expect_the_same_again(fault: str | None) -> None:
    if fault:
        raise Finding(
            f"{_OUTSIDE} played again from the same inputs, {fault}. Take chance only from"
            " `state.rng`, never from `random`, and time only from `state.tick`, never from the"
            " clock. Keep nothing that changes in a module or a class."
        )


def first_mismatch(
    rules: type[AnyWorld],
    recording: Recording,
    between: Callable[[AnyWorld], AnyWorld] = lambda world: world,
    *,
    state_only: bool = False,
) -> str | None:
    world = recording.create(rules)
    for index, entry in enumerate([None, *recording.inputs(rules)]):
        with calling(f"Played again, at tick {world.state.tick}, the game", _ONLY_THE_STATE):
            if entry is not None:
                formats.apply(world, entry)
            world = between(world)
            if fault := recording.mismatch(index, world, state_only=state_only):
                return fault
    return None


def _first_mismatch_beside_others(rules: type[AnyWorld], recording: Recording) -> str | None:
    world, twin = recording.create(rules), recording.create(rules)
    recording.create(rules, recording.seed + 1)
    entries = zip(recording.inputs(rules), recording.inputs(rules), strict=True)
    for index, (entry, same_entry) in enumerate(entries, 1):
        with calling(
            f"Played beside others, at tick {world.state.tick}, the game", _ONLY_THE_STATE
        ):
            formats.apply(twin, same_entry)
            formats.apply(world, entry)
            if fault := recording.mismatch(index, world, state_only=True):
                return fault
    return None


def _restored(world: AnyWorld) -> AnyWorld:
    advice = "Give each field of the state a type that describes all that it ever holds."
    saved = world.save()
    with calling("A save does not restore: `restore`", advice):
        restored = type(world).restore(saved)
    before, after = world.saved_state(), restored.saved_state()
    if before != after:
        raise Finding(f"A save does not restore: {difference(before, after, 'state')}. {advice}")
    if (again := restored.save()) != saved:
        raise Finding(
            f"A save does not restore: {saved_difference(saved, again)}. {advice}"
            " Use a list or a dict in place of a set, and put no int in a field of type float."
        )
    return restored
