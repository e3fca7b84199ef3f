"""Plays any world at random, with joins and leaves, for the property tests."""

from contextlib import suppress

from worlds.contract.rng import Rng
from worlds.contract.world import Refused, Role

MOST_PLAYERS = 6


def random_turn(world, rng, actions, *, one_action_a_seat=False):
    """One join, leave or step. Returns the updates."""
    seats = [seat for seat, role in world.seats().items() if role is not Role.SPECTATOR]
    humans = [seat for seat, role in world.seats().items() if role is Role.PLAYER]
    if not humans or (rng.below(25) == 0 and len(humans) < MOST_PLAYERS):
        with suppress(Refused):
            return world.join("someone", Role.PLAYER)[1]
        return ()
    if len(humans) > 1 and rng.below(40) == 0:
        return world.leave(rng.choice(humans))
    if one_action_a_seat:
        movers = rng.sample(seats, rng.between(1, len(seats)))
    else:
        movers = [rng.choice(seats) for _ in range(rng.below(2 * len(seats) + 1))]
    return world.step([(seat, rng.choice(actions)) for seat in movers])


def digests(world, seed, turns, actions, restore_every=0):
    rng, found = Rng(seed), []
    for turn in range(turns):
        if world.state.over:
            break
        random_turn(world, rng, actions)
        if restore_every and turn % restore_every == 0:
            world = type(world).restore(world.save())
        if turn % 10 == 0:
            found.append(world.digest())
    return [*found, world.digest()]
