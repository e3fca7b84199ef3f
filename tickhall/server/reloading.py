"""Reads a running node's settings again, and hands those that can change to what uses them."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

import structlog
import trio

from actors.cluster.membership import Membership
from actors.runtime.spare_time import SpareTime
from protocols.api.settings import RELOAD_WITHIN_S, NodeReload, NodeSettings
from tickhall.config.changes import is_reloadable, with_some
from tickhall.config.effective import describe, values_of
from tickhall.config.fields import Loaded, ServerSettings
from tickhall.config.game_defaults import checked_defaults
from tickhall.config.plugins import installed_plugins
from tickhall.server.players import operator_tokens
from tickhall.system.errors import CommandError
from worlds.contract.settings import Settings

log = structlog.get_logger()


async def _read_nothing() -> Loaded:
    raise CommandError("this server was not started from settings that it can read again")


@dataclass(frozen=True)
class Origin:
    """Where a node's settings came from."""

    sources: Mapping[str, str]
    read_again: Callable[[], Awaitable[Loaded]] = _read_nothing  # It raises `CommandError`.


def check_settings(settings: ServerSettings) -> dict[str, Settings]:
    """Returns each game's defaults, or raises `CommandError`. It is safe in a thread."""
    operator_tokens(settings.players)
    return {name: checked_defaults(one, settings) for name, one in installed_plugins().items()}


class Reloader:
    def __init__(
        self,
        settings: ServerSettings,
        defaults: Mapping[str, Settings],
        origin: Origin | None,
        membership: Membership,
        spare: SpareTime,
    ) -> None:
        self._origin, self._membership, self._spare = origin or Origin({}), membership, spare
        self._loaded, self.defaults = Loaded(settings, self._origin.sources), defaults
        self._needs_restart: list[str] = []
        self._followers: list[Callable[[ServerSettings], None]] = []
        self._one_at_a_time = trio.Lock()

    @property
    def settings(self) -> ServerSettings:
        """Those in force."""
        return self._loaded.settings

    def follow(self, *followers: Callable[[ServerSettings], None]) -> None:
        """Each is given the settings, in order, after a reload has changed any. None may raise."""
        self._followers += followers

    def describe(self) -> NodeSettings:
        settings = describe(self._loaded, self.defaults)
        return NodeSettings(*self._id_and_name, settings, self._needs_restart)

    async def reload(self) -> NodeReload:
        """Changes all that can change, or nothing."""
        cause = f"the settings were not read within {RELOAD_WITHIN_S:g} s"
        with trio.move_on_after(RELOAD_WITHIN_S):
            async with self._one_at_a_time:
                try:
                    new = await self._origin.read_again()
                    defaults = await self._spare.in_thread(check_settings, new.settings)
                except CommandError as error:
                    cause = str(error)
                else:
                    return self._take(new, defaults)
        log.error("reload refused; the old settings stay", cause=cause)
        return NodeReload(*self._id_and_name, "refused", error=cause)

    def _take(self, new: Loaded, defaults: Mapping[str, Settings]) -> NodeReload:
        before, after = values_of(self.settings, self.defaults), values_of(new.settings, defaults)
        different = [name for name, value in after.items() if value != before[name]]
        changed = [name for name in different if is_reloadable(name)]
        self._needs_restart = [name for name in different if not is_reloadable(name)]
        self._loaded, self.defaults = with_some(self._loaded, new), defaults
        for follower in self._followers if changed else ():
            follower(self.settings)
        log.info("settings reloaded", changed=changed)
        if self._needs_restart:
            log.warning("some settings need a restart", settings=self._needs_restart)
        return NodeReload(*self._id_and_name, "reloaded", changed, self._needs_restart)

    @property
    def _id_and_name(self) -> tuple[str, str]:
        return self._membership.id, self._membership.info.name
