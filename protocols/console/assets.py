"""The console's files, held in memory. A stamp of them all is in their URLs, so they cache."""

import hashlib
from functools import cache
from pathlib import Path

from quart import Response

from protocols.api.replies import Problem

_FOLDER = Path(__file__).with_name("static")
_TYPES = {".css": "text/css", ".html": "text/html", ".js": "text/javascript"}
_TYPES[".svg"] = "image/svg+xml"
# Trusted types make the browser itself refuse to read any string as markup.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)


class Assets:
    def __init__(self) -> None:
        paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
        self._files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
        self._stamp = hashlib.blake2b(b"".join(self._files.values()), digest_size=6).hexdigest()
        self._page = self._files.pop("index.html").replace(b"STAMP", self._stamp.encode())

    def page(self) -> Response:
        return _respond(self._page, ".html", "no-cache")

    def file(self, stamp: str, name: str) -> Response:
        if name not in self._files:
            raise Problem(404, f"the console has no file {name[:60]!r}")
        # During an upgrade, a page from one release may ask a node of another.
        keep = "max-age=31536000, immutable" if stamp == self._stamp else "no-store"
        return _respond(self._files[name], Path(name).suffix, keep)


load_assets = cache(Assets)


def _respond(body: bytes, suffix: str, cache_control: str) -> Response:
    headers = {
        "Cache-Control": cache_control,
        "Content-Security-Policy": POLICY,
        "Referrer-Policy": "no-referrer",
    }
    return Response(body, headers=headers, content_type=f"{_TYPES[suffix]}; charset=utf-8")
