"""What a `redis://` or `rediss://` URL says, and clients for it."""

import ssl
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import coredis
from coredis.retry import NoRetryPolicy

from actors.storage.store import StoreError

_CONNECTIONS = 64
_NO = ("0", "f", "false", "n", "no")


class RedisAddress:
    def __init__(self, url: str) -> None:
        """Raises `StoreError` if its options for TLS cannot be used."""
        self._parts = parts = urlsplit(url)
        options = dict(parse_qsl(parts.query))
        self.host, self.port = unquote(parts.hostname or ""), parts.port or 6379
        self.password = unquote(parts.password or "") or options.get("password", "")
        # coredis' own would not check the host's name, and would load every CA for each client.
        self.tls = _tls_context(options) if parts.scheme == "rediss" else None

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def client(self, *, with_database: bool = True) -> coredis.Redis[bytes]:
        return coredis.Redis.from_url(
            (self._parts if with_database else self._parts._replace(path="")).geturl(),
            decode_components=True,
            max_connections=_CONNECTIONS,
            retry_policy=NoRetryPolicy(),
            ssl_context=self.tls,
        )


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
