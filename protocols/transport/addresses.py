"""The addresses that we show to people, which behind NAT or a proxy are not those we bind."""

from dataclasses import dataclass, replace
from string import punctuation
from urllib.parse import quote, urlsplit

WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class Addresses:
    host: str
    port: int
    public_url: str | None = None
    public_udp_host: str | None = None

    def as_reached_by(self, authority: str) -> "Addresses":
        """A server that listens everywhere is best shown under the name that reached it."""
        if self.public_url or self.host not in WILDCARDS:
            return self
        try:
            named = urlsplit(f"//{authority}").hostname
        except ValueError:
            named = None
        return replace(self, public_url=f"http://{authority}") if named else self

    @property
    def http(self) -> str:
        if self.public_url:
            return self.public_url.rstrip("/")
        return f"http://{host_and_port(WILDCARDS.get(self.host, self.host), self.port)}"

    @property
    def udp_host(self) -> str:
        return (self.public_udp_host or urlsplit(self.http).hostname or self.host).strip("[]")

    def location(self, path: str) -> str:
        """For a Location header. A proxy may serve us under a path of its own."""
        return quote((self.public_url or "").rstrip("/") + path, safe=punctuation)

    def websocket(self, path: str) -> str:
        return "ws" + self.http.removeprefix("http") + path

    def udp(self, port: int) -> str:
        return host_and_port(self.udp_host, port)
