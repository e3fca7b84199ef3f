import ipaddress
from typing import Annotated

from msgspec import Meta

from actors.competition.records import Limits, TimeLimit, TurnLimit
from worlds.contract.settings import Settings

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


class CompetitionSettings(Settings, frozen=True, kw_only=True):
    """The `[competition]` table."""

    invitation: Annotated[str, Meta(max_length=200)] = ""  # With none, sign-up is closed.
    allow_networks: str | tuple[str, ...] = ()
    max_bots: Annotated[int, Meta(ge=1, le=10_000)] = 200
    matches_at_once: Annotated[int, Meta(ge=1, le=1000)] = 16
    ladder: bool = True
    ladder_players: Annotated[int, Meta(ge=2, le=26)] = 4
    ladder_rest_s: Annotated[float, Meta(ge=0, le=86_400)] = 10
    keep_ladder_matches: Annotated[int, Meta(ge=1, le=20_000)] = 2000
    keep_tournaments: Annotated[int, Meta(ge=1, le=1000)] = 100
    time_limit_s: TimeLimit = 300
    turn_limit_s: TurnLimit = 30

    def __post_init__(self) -> None:
        _ = self.networks

    @property
    def limits(self) -> Limits:
        return Limits(self.time_limit_s, self.turn_limit_s)

    @property
    def networks(self) -> list[Network]:
        given = self.allow_networks
        text = given if isinstance(given, str) else ",".join(given)
        return [_read_network(one) for one in text.replace(",", " ").split()]


def _read_network(text: str) -> Network:
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        raise ValueError(f"expected a range such as 192.168.0.0/16, not {text!r}") from None
