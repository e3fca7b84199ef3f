"""Checks that what a game hands out can be stored, sent and read back."""

from functools import cache
from typing import Any, get_args

import msgspec

from actors.storage import formats
from protocols.wires.actions import BadAction, read_action
from tickhall.kit.comparing import difference
from tickhall.kit.findings import Finding, calling, quote
from worlds.contract.scene import CELL_CHARACTERS, NAMED_KEYS, Colour, Scene
from worlds.contract.world import AnyWorld, Standing

_UNFIT = (msgspec.MsgspecError, TypeError, ValueError, OverflowError, RecursionError)


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind)


def check_types(rules: type[AnyWorld]) -> None:
    for name in ("state_type", "action_type", "view_type"):
        try:
            _decoder(getattr(rules, name))
            msgspec.json.schema(getattr(rules, name))
        except (TypeError, NameError) as error:
            raise Finding(f"`{name}` is not a type that msgspec can read: {error}.") from None


def check_standings(world: AnyWorld) -> None:
    with calling("`standings`"):
        standings = list(world.standings())
    try:
        msgspec.msgpack.decode(formats.encode(standings), type=list[Standing])
    except _UNFIT as error:
        raise Finding(
            f"`standings` returned a score that cannot be stored ({error}): {quote(standings)}."
            " A Standing is a seat and a name, as text, and an integer that fits in 64 bits."
            " If an action holds a number, limit it with msgspec.Meta(ge=..., le=...)."
        ) from None


def check_view(rules: type[AnyWorld], view: object, what: str) -> None:
    try:
        text = msgspec.json.encode(view)
    except _UNFIT as error:
        raise Finding(
            f"{what} cannot be encoded as JSON: {error}. Use only structs and plain values."
        ) from None
    advice = "Clients are told that every view is a `view_type`, an onlooker's too."
    try:
        read_back = _decoder(rules.view_type).decode(text)
    except _UNFIT as error:
        raise Finding(f"{what} does not fit `view_type`: {error}. {advice}") from None
    if (again := msgspec.json.encode(read_back)) != text:
        sent, understood = msgspec.json.decode(text), msgspec.json.decode(again)
        if extra := _undeclared_key(sent, understood):
            raise Finding(f"{what} does not fit `view_type`, which has no `{extra}`. {advice}")


def _undeclared_key(sent: Any, understood: Any) -> str | None:
    """A key that holds its default may be left out when written, so an empty one is let by."""
    pairs: list[tuple[Any, Any]] = []
    if isinstance(sent, dict) and isinstance(understood, dict):
        if extra := [key for key in sent if sent[key] and key not in understood]:
            return str(extra[0])
        pairs = [(sent[key], understood.get(key)) for key in sent]
    elif isinstance(sent, list) and isinstance(understood, list):
        pairs = list(zip(sent, understood, strict=False))
    return next(filter(None, (_undeclared_key(*pair) for pair in pairs)), None)


def check_bot_action(rules: type[AnyWorld], action: object, bot: str) -> None:
    """`step` gets it as it is, but a replay gets what was stored."""
    try:
        stored = msgspec.msgpack.decode(formats.encode(action), type=rules.action_type)
    except _UNFIT as error:
        fault = str(error)
    else:
        if stored == action:
            return
        fault = f"once stored, {difference(action, stored, 'action')}"
    raise Finding(f"The bot {bot} chose {quote(action)}, which is not of `action_type`: {fault}.")


def check_scene(rules: type[AnyWorld], scene: object, what: str) -> list[Any]:
    """Returns the actions of its controls, as the server would read them."""
    if not isinstance(scene, Scene):
        raise Finding(f"{what} returned {quote(scene)}, which is not a tickhall.Scene.")
    try:
        received: Scene = _decoder(Scene).decode(msgspec.json.encode(scene))
    except _UNFIT as error:
        colours = f" Choose from {', '.join(get_args(Colour))}." * str(error).endswith("colour`")
        raise Finding(f"{what} returned a bad Scene: {error}.{colours}") from None
    if fault := _text_fault(received) or _key_fault(received):
        raise Finding(f"{what} returned a bad Scene: {fault}.")
    actions = []
    for control in received.controls:
        try:
            actions.append(read_action(msgspec.json.encode(control.action), rules))
        except BadAction as error:
            raise Finding(
                f"{what} returned the control {control.label!r}, whose action"
                f" {quote(control.action)} is not of `action_type` ({error})."
            ) from None
    return actions


def _text_fault(scene: Scene) -> str | None:
    for sign in scene.tiles:
        if len(sign) != 1:
            return f"a key of `tiles` is one character, unlike {sign!r}"
    for text in [one.text for one in scene.tiles.values()] + [one.text for one in scene.sprites]:
        if len(text) > CELL_CHARACTERS:
            return f"a tile or a sprite holds {CELL_CHARACTERS} characters at most, unlike {text!r}"
    for text in (scene.status, *scene.rows, *(one.text for one in scene.labels)):
        if "\n" in text:
            return f"a status, a row or a label is one line, unlike {quote(text)}"
    return None


def _key_fault(scene: Scene) -> str | None:
    keys = [control.key for control in scene.controls]
    for key in keys:
        if key not in NAMED_KEYS and (len(key) != 1 or key.isspace()):
            return f"a control's key is a character or one of {', '.join(NAMED_KEYS)}, not {key!r}"
        if keys.count(key) > 1:
            return f"two controls have the key {key!r}"
    return None
