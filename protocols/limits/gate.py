"""Holds clients to the limits: it knows what each address has and does, and counts refusals."""

from collections import deque
from collections.abc import Callable, Sequence

import trio

from actors.runtime.handle import GameHandle
from actors.runtime.kind import Unavailable
from actors.runtime.link import Link
from actors.runtime.metrics import Metrics
from protocols.limits.ban_list import BanList
from protocols.limits.nesting import nests_deeper
from protocols.limits.networks import Networks, client_behind, subscriber_of
from protocols.limits.rate_limit import RateLimit
from protocols.limits.settings import Limits

_REQUEST_BURST_S = 10
_JOIN_BURST_S = 60
_FORGET_AFTER_S = 60  # By then every rate limit is full again.
_TIDIED_A_VISIT = 2  # More than a visit adds, so quotas cannot pile up.
_COUNTED = (
    *(name for name in Limits.__struct_fields__ if not name.endswith(("addresses", "proxies"))),
    "competition",
    "descriptors",
    "sign_ups_per_hour",
    "udp_ports",
)


class OverLimit(Unavailable):
    """It has been counted. The message is for the client, and is short enough for a datagram."""


class Quota:
    """What one address holds. This base is an exempt address's: it allows all and keeps nothing."""

    udp_bytes: RateLimit | None = None

    def connect(self) -> None:
        """Raises `OverLimit`, as do `request`, `ask_for_seat` and `start_game`."""

    def disconnect(self) -> None:
        pass

    def request(self) -> None:
        pass

    def ask_for_seat(self) -> None:
        pass

    def seat(self, link: Link) -> None:
        """It counts until the link is dismissed."""

    def start_game(self, start: Callable[[], GameHandle]) -> GameHandle:
        return start()


EXEMPT = Quota()


class _LimitedQuota(Quota):
    def __init__(self, gate: "Gate") -> None:
        self._gate, self.visited_at = gate, 0.0
        self._connections = 0
        self._seats: list[Link] = []
        self._games: list[GameHandle] = []
        self.renew_rates()

    def renew_rates(self) -> None:
        gate = self._gate
        self.revision = gate.revision
        self._requests = gate.rate_limit(gate.limits.requests_per_second, _REQUEST_BURST_S)
        self._joins = gate.rate_limit(gate.limits.joins_per_minute / 60, _JOIN_BURST_S)
        self.udp_bytes = gate.rate_limit(gate.limits.udp_address_bytes_per_second)

    def connect(self) -> None:
        if self._connections >= self._gate.limits.connections_per_address:
            raise self._gate.refusal(
                "connections_per_address", "your address has too many connections"
            )
        self._connections += 1

    def disconnect(self) -> None:
        self._connections -= 1

    def request(self) -> None:
        if self._requests is not None and not self._requests.spend():
            raise self._gate.refusal("requests_per_second", "your address sends too many requests")

    def ask_for_seat(self) -> None:
        if self._joins is not None and not self._joins.spend():
            raise self._gate.refusal("joins_per_minute", "your address joins too often")
        self._let_go()
        if len(self._seats) >= self._gate.limits.seats_per_address:
            raise self._gate.refusal("seats_per_address", "your address has too many seats")

    def seat(self, link: Link) -> None:
        self._let_go()
        self._seats.append(link)

    def start_game(self, start: Callable[[], GameHandle]) -> GameHandle:
        self._let_go()
        if len(self._games) >= self._gate.limits.games_per_address:
            raise self._gate.refusal("games_per_address", "your address has too many games")
        self._games.append(game := start())
        return game

    def holds_nothing(self) -> bool:
        self._let_go()
        return not (self._connections or self._seats or self._games)

    def _let_go(self) -> None:
        self._seats = [link for link in self._seats if link.dismissal is None]
        self._games = [game for game in self._games if game.ending is None]


class Gate:
    def __init__(
        self,
        limits: Limits | None = None,
        metrics: Metrics | None = None,
        *,
        rate_limits: bool = True,
    ) -> None:
        self.revision = 0  # Rises when the limits change.
        self._take(limits or Limits(), rate_limits)
        refusals = (metrics or Metrics()).limit_refusals
        self._refusals = {name: refusals.labels(name) for name in _COUNTED}
        self.bans = BanList()
        self._quotas: dict[str, _LimitedQuota] = {}
        self._to_tidy: deque[str] = deque()

    def use(self, limits: Limits, *, rate_limits: bool) -> None:
        """What each address holds still counts. A client keeps its own rates while it stays."""
        if (limits, rate_limits) != (self.limits, self._rate_limits):
            self.revision += 1
            self._take(limits, rate_limits)

    def _take(self, limits: Limits, rate_limits: bool) -> None:
        self.limits, self._rate_limits = limits, rate_limits
        self.proxies = Networks(limits.trusted_proxies)
        self._exempt = Networks(limits.exempt_addresses)

    @property
    def addresses_remembered(self) -> int:
        return len(self._quotas)

    def rate_limit(self, per_second: float, burst_s: float = 1) -> RateLimit | None:
        """None if rate limits are lifted."""
        return RateLimit(per_second, burst_s) if self._rate_limits else None

    def limits_rates_of(self, address: str) -> bool:
        return self._rate_limits and address not in self._exempt

    def count(self, limit: str) -> None:
        self._refusals[limit].inc()

    def refusal(self, limit: str, why: str) -> OverLimit:
        self.count(limit)
        return OverLimit(f"{why} (limits.{limit})")

    def check_nesting(self, message: bytes) -> str | None:
        """Why a client's JSON message is refused, if it is."""
        most = self.limits.json_depth
        if len(message) > most and nests_deeper(message, most):
            return str(self.refusal("json_depth", f"the message nests over {most} deep"))
        return None

    def client(self, peer: str, forwarded_for: Sequence[str]) -> str:
        return client_behind(peer, forwarded_for, self.proxies)

    def quota(self, address: str) -> Quota:
        now = trio.current_time()
        self._tidy(now)
        if address in self._exempt:
            return EXEMPT
        if (quota := self._quotas.get(name := subscriber_of(address))) is None:
            quota = self._quotas[name] = _LimitedQuota(self)
            self._to_tidy.append(name)
        elif quota.revision != self.revision:
            quota.renew_rates()
        quota.visited_at = now
        return quota

    def _tidy(self, now: float) -> None:
        for _ in range(min(_TIDIED_A_VISIT, len(self._to_tidy))):
            quota = self._quotas[name := self._to_tidy.popleft()]
            if now > quota.visited_at + _FORGET_AFTER_S and quota.holds_nothing():
                del self._quotas[name]
            else:
                self._to_tidy.append(name)
