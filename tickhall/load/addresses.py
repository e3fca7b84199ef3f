"""The addresses of a server whose API is not used, and which game is played at each."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from tickhall.config.plugins import find_plugin, installed_plugins
from tickhall.load.lookup import load_test_class
from tickhall.load.plan import CannotRun, Levels

_SCHEMES = ("udp", "ws", "wss")


def is_game_address(url: str) -> bool:
    return url.lower().startswith(tuple(f"{scheme}://" for scheme in _SCHEMES))


def holds_one_game(address: str) -> bool:
    """All who write to a UDP port meet in one game. Each WebSocket can start its own."""
    return address.startswith("udp:")


def read_addresses(urls: Iterable[str]) -> list[str]:
    """Raises `CannotRun`."""
    return list(dict.fromkeys(map(_read_address, urls)))


def _read_address(url: str) -> str:
    if not is_game_address(url):
        raise CannotRun(f"{url}: give either a server's URLs or games' addresses, not both")
    try:
        parts = urlsplit(url)
        is_whole = bool(parts.hostname) and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        is_whole = False
    if not (is_whole and re.fullmatch(r"[!-~]+", url)):
        raise CannotRun(f"{url}: expected udp://HOST:PORT or ws://HOST:PORT/PATH")
    if parts.scheme != "udp":
        return parts.geturl()
    if parts.port is None or parts.path.strip("/") or parts.query:
        raise CannotRun(f"{url}: expected udp://HOST:PORT")
    return f"udp://{parts.netloc}"


def usual_levels(addresses: Sequence[str]) -> Levels:
    """One game at each address, for a command that gives no counts."""
    levels: Levels = {}
    for address in addresses:
        # A game with a wire of its own has a spec that others implement. A stock wire is only ours.
        own = [name for name, one in installed_plugins().items() if one.extras.load_test]
        kind = _kind_at(address, [*own, *filter(_path_of(address).__eq__, installed_plugins())])
        levels[kind] = levels.get(kind, 0) + 1
    return levels


def share_out(addresses: Sequence[str], levels: Levels) -> dict[str, list[str]]:
    """The addresses of each kind of game. Raises `CannotRun`."""
    for kind in levels:
        if not (schemes := _schemes_of(kind)):
            raise CannotRun(f"{kind} games are made through the API: give the server's http:// URL")
        if not any(urlsplit(address).scheme in schemes for address in addresses):
            raise CannotRun(f"{kind} needs an address that starts with {schemes[0]}://")
    shares: dict[str, list[str]] = {kind: [] for kind in levels}
    for address in addresses:
        shares[_kind_at(address, list(levels))].append(address)
    for kind, own in shares.items():
        if not own:
            raise CannotRun(f"no address is left for {kind}: give one that ends in /{kind}")
        if holds_one_game(own[0]) and levels[kind] > len(own):
            raise CannotRun(
                f"a UDP port holds one game, so {levels[kind]} {kind} games need as many "
                f"addresses, not {len(own)}; for more load on one, raise --players or --rate"
            )
    return shares


def _schemes_of(kind: str) -> tuple[str, ...]:
    return load_test_class(find_plugin(kind)).schemes


def _path_of(address: str) -> str:
    return urlsplit(address).path.rstrip("/").rpartition("/")[2]


def _kind_at(address: str, kinds: Sequence[str]) -> str:
    """The one that its path names, or else the only one that can be played there."""
    able = [kind for kind in dict.fromkeys(kinds) if urlsplit(address).scheme in _schemes_of(kind)]
    if (named := _path_of(address)) in able:
        return named
    if len(able) > 1:
        able = [kind for kind in able if find_plugin(kind).extras.load_test]
    if len(able) != 1:
        raise CannotRun(f"{address}: say which game is played there, with --game NAME=COUNT")
    return able[0]
