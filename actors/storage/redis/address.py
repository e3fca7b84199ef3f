"""What a `redis://` or `rediss://` URL says, and clients for it."""

import ssl
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import coredis
from coredis.connection import TCPLocation
from coredis.retry import NoRetryPolicy

from actors.storage.store import StoreError

_CONNECTIONS = 8  # To each server. Requests share them, and do not wait for each other's answers.
_NO = ("0", "f", "false", "n", "no")
_NEVER = 10**9


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class RedisAddress:
    def __init__(self, url: str) -> None:
        """Raises `StoreError` if its options cannot be used."""
        self._parts = parts = urlsplit(url)
        options = dict(parse_qsl(parts.query))
        self.endpoint = Endpoint(unquote(parts.hostname or ""), parts.port or 6379)
        self.fallbacks = [_endpoint(one) for one in options.get("fallback", "").split(",") if one]
        self.names_a_database = bool((options.get("db") or parts.path).strip("/0"))
        self.primary_name = options.get("sentinel_primary", "")
        self._sentinel_password = options.get("sentinel_password")
        password = unquote(parts.password or "") or options.get("password", "")
        self.passwords = [password, self._sentinel_password]
        # coredis' own would not check the host's name, and would load every CA for each client.
        self.tls = _tls_context(options) if parts.scheme == "rediss" else None

    def client(self, endpoint: Endpoint) -> coredis.Redis[bytes]:
        return coredis.Redis.from_url(self._url(endpoint), **self._options())

    def cluster_client(self, endpoint: Endpoint) -> coredis.RedisCluster[bytes]:
        return coredis.RedisCluster.from_url(
            self._url(endpoint),
            startup_nodes=[TCPLocation(*endpoint)],
            max_connections_per_node=True,
            skip_full_coverage_check=True,
            reinitialize_steps=_NEVER,  # It would list all 16,384 slots again at every other error.
            **self._options(),
        )

    def probe(self, endpoint: Endpoint) -> coredis.Redis[bytes]:
        """For a server that may turn out to be a Sentinel, which has no databases."""
        url = f"{self._parts.scheme}://{endpoint}"
        if self._sentinel_password is not None:
            return coredis.Redis.from_url(url, password=self._sentinel_password, **self._options())
        parts = urlsplit(self._url(endpoint))
        query = urlencode([pair for pair in parse_qsl(parts.query) if pair[0] != "db"])
        url = parts._replace(path="", query=query).geturl()
        return coredis.Redis.from_url(url, **self._options())

    def _url(self, endpoint: Endpoint) -> str:
        user, at, _ = self._parts.netloc.rpartition("@")
        return self._parts._replace(netloc=f"{user}{at}{endpoint}").geturl()

    def _options(self) -> dict[str, Any]:
        return {
            "decode_components": True,
            "max_connections": _CONNECTIONS,
            "retry_policy": NoRetryPolicy(),
            "ssl_context": self.tls,
        }


def _endpoint(text: str) -> Endpoint:
    with suppress(ValueError):
        if (parts := urlsplit(f"//{text}")).hostname and parts.port:
            return Endpoint(parts.hostname, parts.port)
    raise StoreError("Redis: the URL's fallback must be HOST:PORT, or several with commas between")


def _tls_context(options: Mapping[str, str]) -> ssl.SSLContext:
    context, option = ssl.create_default_context(), "ssl_ca_certs"
    try:
        if (authorities := options.get(option)) and Path(authorities).is_dir():
            context.load_verify_locations(capath=authorities)
        elif authorities:
            context.load_verify_locations(authorities)
        option = "ssl_certfile or ssl_keyfile"
        if certificate := options.get("ssl_certfile"):
            context.load_cert_chain(certificate, options.get("ssl_keyfile"))
    except OSError as error:
        raise StoreError(f"Redis: cannot read the URL's {option}: {error.strerror}") from None
    if options.get("ssl_check_hostname", "").lower() in _NO:
        context.check_hostname = False
    if options.get("ssl_cert_reqs") == "none":
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
