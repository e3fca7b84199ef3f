"""Every version of one game's rules. A game and its replay keep the version that it began with."""

from collections.abc import Sequence

from worlds.contract.world import AnyWorld, version_of


class UnknownVersion(Exception):
    """The message says which is missing."""


class Rules:
    def __init__(self, game: str, versions: Sequence[type[AnyWorld]]) -> None:
        self._game, self.versions = game, {rules.version: rules for rules in versions}
        self.newest = versions[-1]

    def of(self, saved: bytes) -> type[AnyWorld]:
        """Those that a state was saved under. Raises `ValueError` if it is no saved state."""
        if (version := version_of(saved)) not in self.versions:
            listed = ", ".join(map(str, self.versions))
            raise UnknownVersion(
                f"it needs version {version} of the rules of {self._game},"
                f" and the installed plug-in lists only {listed}"
            )
        return self.versions[version]
