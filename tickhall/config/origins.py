"""Reads the setting `cors_origins`."""

import re
from collections.abc import Sequence

from worlds.contract.settings import BadSetting

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[1-9][0-9]{0,4})?")
_USUAL_PORTS = {"http": ":80", "https": ":443"}


def read_origins(entries: Sequence[str] | str) -> list[str]:
    """As browsers write them. Text is split at commas and spaces. Raises `BadSetting`."""
    origins = []
    for entry in entries.replace(",", " ").split() if isinstance(entries, str) else entries:
        origin = entry.strip().lower().removesuffix("/")
        if origin != "*" and not _ORIGIN.fullmatch(origin):
            wanted = "expected * or sites such as https://example.org, in ASCII and with no path"
            raise BadSetting("cors_origins", f"{wanted}, and not {entry[:60]!a}")
        origins.append(origin.removesuffix(_USUAL_PORTS.get(origin.partition(":")[0], "")))
    return origins
