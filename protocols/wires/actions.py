"""Reads a game's actions from JSON, for the stock wires. No I/O."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec

from actors.storage import formats
from worlds.contract.world import AnyWorld

_LONGEST_REASON = 200  # It may repeat what the client sent.


class BadAction(Exception):
    """The message is for the client."""


@cache
def _action_decoder(rules: type[AnyWorld]) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(rules.action_type)


def read_action(data: bytes | msgspec.Raw, rules: type[AnyWorld]) -> Any:
    try:
        action = _action_decoder(rules).decode(data)
        formats.encode(action)  # What a journal cannot hold must not reach the world.
    except msgspec.ValidationError as error:
        raise BadAction(f"not an action: {error}"[:_LONGEST_REASON]) from None
    except OverflowError:
        raise BadAction("not an action: a number in it is too large") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise BadAction("not an action: it is not JSON") from None
    if action is None:
        raise BadAction("not an action: it is null")
    return action


def action_and_view(rules: type[AnyWorld]) -> Mapping[str, Any]:
    return {"action": rules.action_type, "view": rules.view_type}
