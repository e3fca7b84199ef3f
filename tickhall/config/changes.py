"""Which settings a running server can change, and which wait for a restart."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from tickhall.config.fields import Loaded, ServerSettings
from worlds.contract.settings import Settings

S = TypeVar("S", bound=Settings)

# Besides every game's table. Something must follow each: see `Reloader.follow`.
RELOADABLE = {
    "competition.*",
    "cors_origins",
    "keep_audit_days",
    "keep_audit_entries",
    "keep_replays_days",
    "keep_replays_mib",
    "keep_results",
    "limits.*",
    "map",
    "matchmaking.*",
    "players.sign_up",
    "players.sign_ups_per_hour",
    "rate_limits",
    "restart_deadline_s",
    "trace",
}
_EXCEPT = {"matchmaking.enabled"}
# The supervisor holds these, so not even a rolling restart changes them.
HELD_BY_THE_SUPERVISOR = ("host", "port", "udp_port", "cs50_port", "data_dir", "store", "workers")


def is_reloadable(name: str) -> bool:
    table = name.partition(".")[0]
    if table == "games" or table not in ServerSettings.__struct_fields__:
        return True
    return name not in _EXCEPT and not RELOADABLE.isdisjoint((name, f"{table}.*"))


def with_some(old: Loaded, new: Loaded, takes: Callable[[str], bool] = is_reloadable) -> Loaded:
    """The old settings, with the new value and source of each whose name it `takes`."""
    sources = {name: source for name, source in old.sources.items() if not takes(name)}
    sources |= {name: source for name, source in new.sources.items() if takes(name)}
    return Loaded(_merged(old.settings, new.settings, takes), sources)


def _merged(old: S, new: S, takes: Callable[[str], bool], prefix: str = "") -> S:
    changes: dict[str, Any] = {}
    for name, value in msgspec.structs.asdict(new).items():
        if isinstance(value, Settings):
            changes[name] = _merged(getattr(old, name), value, takes, f"{name}.")
        elif takes(prefix + name):
            changes[name] = value
    return msgspec.structs.replace(old, **changes)
