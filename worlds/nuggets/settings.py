from typing import Annotated, Literal

from msgspec import Meta

from worlds.settings import Settings


class NuggetsSettings(Settings, frozen=True, kw_only=True):
    map: Annotated[str, Meta(description="The map's text, or a shipped map's name.")] = "halls"
    rules: Annotated[Literal["original"], Meta(description="The rule set.")] = "original"
    dialect: Annotated[Literal["original"], Meta(description="The wire's wording.")] = "original"
    gold_pieces: Annotated[int, Meta(ge=1, le=5000, description="Gold to be found.")] = 250
    silence_limit_ms: Annotated[
        int, Meta(ge=100, le=86_400_000, description="A player silent this long is sent away.")
    ] = 600_000
