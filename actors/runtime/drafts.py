"""Checks a request for a new game, and lays the game out."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from actors.runtime.cadence import check_intervals
from actors.runtime.kind import Entrant, GameKind
from worlds.contract.settings import BadSetting, unknown_name, with_changes
from worlds.contract.world import AnyWorld, Refused, Role, Seat

_SEED_BITS = 53  # What JavaScript's numbers hold exactly.


class Draft:
    """A game that has not started. Making one may be slow, and is safe in a thread."""

    def __init__(
        self,
        kinds: Mapping[str, GameKind],
        kind_name: str,
        changes: Mapping[str, Any] | None = None,
        seed: int | None = None,
        entrants: Sequence[Entrant] = (),
    ) -> None:
        """Raises `BadSetting`."""
        if kind_name not in kinds:
            raise BadSetting("game", unknown_name(kind_name, kinds))
        self.kind = kind = kinds[kind_name]
        if entrants and not kind.takes_entrants:
            raise BadSetting("bots", f"{kind.name} games take no bots from outside")
        self.seed = secrets.randbits(_SEED_BITS) if seed is None else seed
        self.entrants = entrants
        try:
            settings = with_changes(kind.defaults, changes) if changes else kind.defaults
            check_intervals(settings)
            self._world = kind.rules.newest.create(settings, self.seed, len(entrants))
        except BadSetting as error:
            raise error.under("settings") from None
        self.settings = self._world.state.settings
        self.is_custom = seed is not None or not kind.is_standard(settings)

    def check_room(self) -> None:
        """Raises `BadSetting` if an entrant would be refused."""
        if self.entrants:
            self.rehearse()

    def rehearse(self) -> tuple[AnyWorld, list[Seat]]:
        """Seats the entrants in a copy of the world. Raises `BadSetting` if one is refused."""
        world, seats = type(self._world).restore(self._world.save()), []
        for index, entrant in enumerate(self.entrants):
            role = Role.BOT if entrant.url in self.kind.bots else Role.PLAYER
            try:
                joined = world.join(entrant.name, role)
            except Refused as refusal:
                raise BadSetting(f"bots[{index}]", str(refusal)) from None
            seats.append(joined if isinstance(joined, str) else joined[0])
        return world, seats

    def take_world(self) -> AnyWorld:
        """Works once, so that the world's actor is the only one to hold it."""
        world = self._world
        del self._world
        return world
