from typing import Annotated, Literal

from msgspec import Meta

from worlds.contract.settings import Settings

_Algorithm = Literal["HS256", "HS384", "HS512", "RS256", "PS256", "ES256", "ES384", "EdDSA"]


class PlayerSettings(Settings, frozen=True, kw_only=True):
    """The `[players]` table. docs/players.md says what each means."""

    sign_up: bool = True
    sign_ups_per_hour: Annotated[int, Meta(ge=1, le=10**9)] = 100  # A class may share an address.
    token_key: str = ""  # With none, the operator has no tokens.
    token_algorithm: _Algorithm = "HS256"
    token_issuer: str = ""
    token_audience: str = ""
