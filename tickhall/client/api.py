"""Calls a server's API for the commands, and for the load tester."""

import ipaddress
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import chain
from typing import Any
from urllib.parse import quote

import httpx

from actors.storage.access import INVITATION_PATTERN
from protocols.api.games import LARGEST_PAGE
from protocols.api.invitations import INVITATION
from protocols.transport.addresses import Addresses
from protocols.transport.refusals import answered
from tickhall.config.admin_token import read_token, token_file
from tickhall.config.fields import ServerSettings
from tickhall.config.settings import load_settings
from tickhall.system.errors import CommandError

SHORT_ID = "[0-9a-f]{6,15}"  # The console shows the first six.


class ApiError(CommandError):
    """`status` is None if the server could not be reached.

    `brief` is for a table of errors: the status and the cause, with no URL or advice.
    """

    def __init__(
        self, message: str, status: int | None = None, field: str | None = None, brief: str = ""
    ) -> None:
        super().__init__(message)
        self.status, self.field, self.brief = status, field, brief or message


class NotTickhall(CommandError):
    """Something answered, but not with the API's JSON."""

    def __init__(self, url: str, response: httpx.Response) -> None:
        status = response.status_code
        super().__init__(f"{url} does not answer like a Tickhall server: it answered {status}")
        self.response = response


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text if "://" in text else f"http://{text}")
    except httpx.InvalidURL as error:
        raise CommandError(f"{text}: {error}") from None
    if not url.host or not 0 < (url.port or 80) < 65536:
        raise CommandError(f"{text}: expected a URL such as http://127.0.0.1:8080")
    return url


class ApiClient:
    """With no URL or token, it takes those of a server started here with the same settings.

    Calls block. Several threads may make them at once.
    """

    def __init__(
        self,
        url: str | None,
        token: str | None,
        data_dir: str | None = None,
        *,
        settings: ServerSettings | None = None,
    ) -> None:
        self._settings = settings = settings or load_settings({"data_dir": data_dir}, os.environ)
        self._url = read_url(url or Addresses(settings.host, settings.port).http)
        self._token = token or settings.admin_token
        # The token in the data folder is for the server on this machine, and goes to no other.
        self._is_local = url is None or is_loopback(self._url.host)
        self._http = httpx.Client(base_url=self._url, timeout=10, trust_env=not self._is_local)

    @property
    def url(self) -> str:
        return str(self._url.copy_with(userinfo=b"")).rstrip("/")

    def games(self, *, as_admin: bool = False, **filters: str | None) -> Iterator[dict[str, Any]]:
        return self._listed("games", as_admin, filters)

    def replays(self, *, as_admin: bool = False, **filters: str | None) -> Iterator[dict[str, Any]]:
        return self._listed("replays", as_admin, filters)

    def games_on(self, node_id: str) -> Iterator[dict[str, Any]]:
        return self._listed("games", True, {}, "nodes", node_id)

    def whole_id(self, given: str, *, as_admin: bool = False) -> str:
        """For the start of an id: that of a live game, or else of the latest replay."""
        if not re.fullmatch(SHORT_ID, given):
            return given
        listed = self.games(as_admin=as_admin, state="live", search=given)
        live = [one["id"] for one in listed if one["id"].startswith(given)]
        if len(live) > 1:
            raise CommandError(f"{given} is the start of several ids: {', '.join(live)}")
        ended = (one["id"] for one in self.replays(as_admin=as_admin, search=given))
        if found := next((one for one in chain(live, ended) if one.startswith(given)), None):
            return str(found)
        raise CommandError(f"no live game or replay has an id that starts with {given}")

    def _listed(
        self, what: str, as_admin: bool, filters: Mapping[str, str | None], *under: str
    ) -> Iterator[dict[str, Any]]:
        query = {name: value for name, value in filters.items() if value}
        return self.paged("games", *under, what, as_admin=as_admin, limit=LARGEST_PAGE, **query)

    def paged(self, key: str, *path: str, as_admin: bool, **query: Any) -> Iterator[dict[str, Any]]:
        """What is under `key` in each page of a list."""
        while True:
            page = self.call("GET", *path, params=query, as_admin=as_admin)
            yield from page[key]
            if not page.get("next"):  # An older server may send the whole list, with no `next`.
                return
            query["cursor"] = page["next"]

    def call(self, method: str, *path: str, **options: Any) -> Any:
        """`path` is what follows /api/v1."""
        return self._json(self.fetch(method, *path, **options))

    def fetch(self, method: str, *path: str, **options: Any) -> httpx.Response:
        target = "/api/v1" + "".join(f"/{quote(part, safe='')}" for part in path)
        return self._send(method, target, **options)

    def replay(self, game_id: str, **options: Any) -> bytes:
        game_id = self.whole_id(game_id, as_admin=options.get("as_admin", False))
        return self.fetch("GET", "games", game_id, "replay", **options).content

    def lines(self, *path: str, **options: Any) -> Iterator[str]:
        """Of an answer that goes on, as they come. It raises `ApiError` if the server goes away."""
        with closing(self.fetch("GET", *path, stream=True, **options)) as response:
            unfinished = b""
            try:
                for data in response.iter_bytes():
                    *lines, unfinished = (unfinished + data).split(b"\n")
                    yield from (line.decode(errors="replace") for line in lines)
            except httpx.HTTPError as error:
                raise ApiError(f"lost {self.url}: {error}") from None

    def metrics(self, **options: Any) -> str:
        return self._send("GET", "/metrics", **options).text

    def close(self) -> None:
        self._http.close()

    def _send(
        self,
        method: str,
        target: str,
        *,
        as_admin: bool = False,
        invitation: str | None = None,
        stream: bool = False,
        **options: Any,
    ) -> httpx.Response:
        """Changes always carry the token. A read needs it for private games, or no rate limit."""
        headers = dict(options.pop("headers", {}))
        if invitation:
            if not re.fullmatch(INVITATION_PATTERN, invitation):
                raise CommandError("--invitation: expected 16 to 64 letters, digits, - or _")
            headers[INVITATION] = invitation
        if as_admin or method != "GET":
            headers["Authorization"] = f"Bearer {self.admin_token()}"
        try:
            request = self._http.build_request(method, target, headers=headers, **options)
            if not (response := self._http.send(request, stream=stream)).is_success:
                response.read()
        except httpx.HTTPError as error:
            message = f"cannot reach {self.url}: {error} (see --url)"
            raise ApiError(message, brief=str(error) or type(error).__name__) from None
        if not response.is_success:
            raise self._refusal(response)
        return response

    def _refusal(self, response: httpx.Response) -> ApiError:
        status, phrase = response.status_code, response.reason_phrase
        if response.is_redirect:
            said = answered(status, response.headers.raw)
            return ApiError(f"{self.url} {said} (see --url)", status, brief=f"it {said}")
        if status > 500 and "json" not in response.headers.get("Content-Type", ""):
            return ApiError(f"{self.url} answers {status}", status, brief=f"{status} {phrase}")
        problem = self._json(response)
        detail = str(problem.get("detail", phrase))
        advice = " (see --invitation)" if problem.get("field") == INVITATION else ""
        return ApiError(detail + advice, status, problem.get("field"), f"{status} {detail}")

    def _json(self, response: httpx.Response) -> dict[str, Any]:
        try:
            return {**response.json()}
        except (ValueError, TypeError):
            raise NotTickhall(self.url, response) from None

    def admin_token(self) -> str:
        path = token_file(self._settings.data_folder)
        if self._token and self._token.isascii():
            return self._token
        if self._is_local and path.exists():
            return read_token(path)
        local = ", or name the server's --data-dir" if self._is_local else ""
        raise CommandError(f"this needs the admin token: set TICKHALL_ADMIN_TOKEN{local}")
