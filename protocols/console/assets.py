"""The console's files, held in memory. A stamp of them all is in their URLs, so they cache."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from quart import Response

from protocols.api.replies import Problem

_FOLDER = Path(__file__).with_name("static")
_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}
_TYPES[".svg"] = "image/svg+xml"
# Our URLs are relative, so under a proxy's prefix they need its last slash. This is in the page
# itself, since without the slash no file would load. A redirect could loop with the proxy's own.
_ADD_SLASH = (
    b'if (!location.pathname.endsWith("/")) history.replaceState(null, "", '
    b"`${location.origin}${location.pathname}/${location.search}${location.hash}`);"
)
_ADD_SLASH_HASH = base64.b64encode(hashlib.sha256(_ADD_SLASH).digest()).decode()
# Trusted types make the browser itself refuse to read any string as markup.
POLICY = (
    f"default-src 'none'; script-src 'self' 'sha256-{_ADD_SLASH_HASH}'; "
    "style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)


class Assets:
    def __init__(self, games: Mapping[str, Path]) -> None:
        """`games` has the folders of games with files of their own, served under `games/NAME/`."""
        self._files = dict(_read_folder(_FOLDER))
        self._of_games = {game: _read_folder(folder) for game, folder in games.items()}
        for game, files in self._of_games.items():
            self._files |= {f"games/{game}/{name}": body for name, body in files.items()}
        everything = b"".join(name.encode() + body for name, body in self._files.items())
        self._stamp = hashlib.blake2b(everything, digest_size=6).hexdigest()
        page = self._files.pop("index.html").replace(b"ADD_SLASH", _ADD_SLASH)
        self._page = page.replace(b"STAMP", self._stamp.encode())

    def files_of(self, game: str) -> list[str]:
        return list(self._of_games.get(game, ()))

    def page(self) -> Response:
        return _respond(self._page, ".html", "no-cache")

    def file(self, stamp: str, name: str) -> Response:
        if name not in self._files:
            raise Problem(404, f"the console has no file {name[:60]!r}")
        # During an upgrade, a page from one release may ask a node of another.
        keep = "max-age=31536000, immutable" if stamp == self._stamp else "no-store"
        return _respond(self._files[name], Path(name).suffix, keep)


@cache
def _read_folder(folder: Path) -> Mapping[str, bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in _TYPES)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _respond(body: bytes, suffix: str, cache_control: str) -> Response:
    headers = {
        "Cache-Control": cache_control,
        "Content-Security-Policy": POLICY,
        "Referrer-Policy": "no-referrer",
    }
    return Response(body, headers=headers, content_type=f"{_TYPES[suffix]}; charset=utf-8")
