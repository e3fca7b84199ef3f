"""How one game's matches are set up, and how many bots can sit in one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from actors.competition.records import Format
from actors.runtime.drafts import Draft
from actors.runtime.kind import Entrant, GameKind
from actors.storage.access import PUBLIC, Access, Watching, hash_invitation, new_invitation
from worlds.contract.settings import BadSetting
from worlds.contract.world import Seat

MOST_PLAYERS = 26


@dataclass(frozen=True, kw_only=True)
class MatchRules:
    kind: GameKind
    opponents: Mapping[str, str]  # The built-in ones' URLs, by id.
    usual: Mapping[str, Any] = field(default_factory=dict)  # In place of the server's defaults.
    fixed: Mapping[str, Any] = field(default_factory=dict)  # Not even a tournament changes these.
    # The setting that gives every match's length in ticks. With none, matches have time limits.
    length_setting: str | None = None
    watching: Watching = Watching.OPEN

    @property
    def game(self) -> str:
        return self.kind.name

    def settings(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Every setting, for a match with these changes. Raises `BadSetting`."""
        settings = self.draft({**self.usual, **changes}, 0).settings
        return {**msgspec.to_builtins(msgspec.structs.asdict(settings)), **self.fixed}

    def draft(
        self, settings: Mapping[str, Any], seed: int, entrants: Sequence[Entrant] = ()
    ) -> Draft:
        return Draft({self.game: self.kind}, self.game, settings, seed, entrants)

    def new_access(self) -> Access:
        """With an invitation that nobody has, no person can take a seat in a match.

        The result of such a game also says whether anyone ended it or changed its players.
        """
        if self.length_setting:  # Its ticks and names show as much.
            return PUBLIC
        return Access(invitation_hash=hash_invitation(new_invitation()), watching=self.watching)

    def check_format(self, settings: Mapping[str, Any], format: Format) -> None:
        """Raises `BadSetting` unless the game can be played by as many as the format needs."""
        if reason := self._why_not(settings, format.players_per_match):
            raise BadSetting("players_per_match", reason)
        if format.format == "groups_knockout" and (reason := self._why_not(settings, 2)):
            raise BadSetting("format", f"a knockout is one against one, and {reason}")

    def nearest_size(self, settings: Mapping[str, Any], wanted: int, most: int) -> int | None:
        """The largest that can be played up to `wanted`, or else the smallest up to `most`."""
        sizes = sorted(range(2, most + 1), key=lambda size: (size > wanted, abs(size - wanted)))
        return next((n for n in sizes if not self._why_not(settings, n)), None)

    def _why_not(self, settings: Mapping[str, Any], size: int) -> str | None:
        try:
            seats_in(self.draft(settings, 0, [Entrant(f"bot {n}", "") for n in range(size)]))
        except BadSetting as error:
            return f"{self.game} cannot be played by {size} with these settings: {error.reason}"
        return None


def seats_in(draft: Draft) -> list[Seat]:
    """Those that its entrants will get. Raises `BadSetting` unless play would then start."""
    world, seats = draft.rehearse()
    if not world.ready:
        raise BadSetting("", "it needs more players to start")
    return seats
