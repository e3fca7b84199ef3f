"""How a route tells the API's description what it takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from protocols.api.access import View

SCHEMAS = "#/components/schemas/"
GAME_NAME = {"$ref": SCHEMAS + "GameName"}  # The description fills in the server's games.


@dataclass(frozen=True)
class Contract:
    """A route with no docstring, its summary, is left out."""

    result: type | None  # None: only `also`.
    body: type | None = None
    status: int = 200
    query: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # Schemas, by name.
    also: str | None = None  # Another media type that it may answer in.
    streams: bool = False  # Whether it answers with server-sent events, each holding a `result`.
    credentials: Sequence[str] | None = None  # `admin`, `key`, or "" for none. Else as usual.

    def __call__(self, view: View) -> View:
        view.__dict__["contract"] = self
        return view
