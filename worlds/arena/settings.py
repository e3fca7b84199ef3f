from typing import Annotated, Literal

from msgspec import Meta

from worlds.contract.settings import Settings, TickMs


class ArenaSettings(Settings, frozen=True, kw_only=True):
    tick_ms: TickMs = 500
    ticks: Annotated[int, Meta(ge=1, le=10_000_000, description="The match's length.")] = 300
    pace: Annotated[
        Literal["clock", "fast"], Meta(description="fast: tick once every bot has answered.")
    ] = "clock"
    min_players: Annotated[int, Meta(ge=1, le=26, description="Players needed to start.")] = 1
    power: Annotated[int, Meta(ge=0, le=64, description="Cells of fire beyond the centre.")] = 2
    suicide_penalty: Annotated[
        int, Meta(ge=0, le=1000, description="Points lost for dying in one's own fire.")
    ] = 0
    map: Annotated[
        str | None, Meta(description="Walls (#), spaces and starting cells (A-Z), as text.")
    ] = None
