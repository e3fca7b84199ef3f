"""How a game is described to Tickhall. A package names one in the entry points `tickhall.games`."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec

from actors.runtime.cadence import Cadence
from actors.runtime.kind import BUILT_IN, Entrant, MakeBot
from protocols.console.artwork import Artwork
from protocols.wires.wire import Wire
from tickhall.conformance.check import CheckScene
from worlds.contract.encoding import Encoding
from worlds.contract.rules import Rules
from worlds.contract.scene import Scene
from worlds.contract.settings import BadSetting, Settings, with_changes
from worlds.contract.world import AnyWorld, State, World

NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
NAME_RULE = "up to 40 small letters, digits, - and _, starting with a letter"
_BOT_NAME = re.compile(rf"{BUILT_IN}(:[\w-]+)?")


@dataclass(frozen=True)
class HouseGame:
    """A game that a service keeps going by itself: on a well-known port, or else as the demo."""

    label: str  # It is stored with the game. For a port, it is the setting that holds its number.
    settings: Mapping[str, Any]
    bots: Sequence[Entrant] = ()


@dataclass(frozen=True, kw_only=True)
class Competitions:
    """How bots compete in the default game, whose setting `ticks` is the length of a match."""

    usual: Callable[[Any], Mapping[str, Any]]  # Given the server's defaults, what to change.
    fixed: Mapping[str, Any]  # Settings that not even a tournament may change.
    opponents: Sequence[str]  # The built-in ones, by what stands for their URLs.
    examiner: str  # Its `Examiner` class, which checks bots and explains their matches.


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a game supplies in place of the stock parts. This is not yet a public interface.

    Text such as `module:name` is imported only when it is needed, so that commands start quickly.
    """

    artwork: type[Artwork[Any]] = Artwork
    seats_own_bots: bool = False  # If so, its rules seat them, and the API cannot.
    has_quick_bots: bool = False  # If so, they need not first show it in a thread.
    seating_settings: Sequence[str] = ()  # A game may change these, and still be a standard one.
    offline_settings: Mapping[str, Any] = field(default_factory=dict)  # So that such games end.
    house_games: Sequence[HouseGame] = ()
    competitions: Competitions | None = None
    commands: Mapping[str, str] = field(default_factory=dict)  # Functions or Typer apps, by name.
    play_command: str | None = None  # The function behind `tickhall play NAME`.
    check_server_command: str | None = None  # And those behind `check-server NAME`
    check_client_command: str | None = None  # and `check-client NAME`.
    explain_player: str | None = None  # Prints one seat's part in a replay.
    encoder: str | None = None  # A quicker way to an environment than `GamePlugin.encoding`.
    load_test: str | None = None  # Plays one game with simulated clients.


@dataclass(frozen=True, kw_only=True)
class GamePlugin:
    """All that Tickhall needs to host a game. docs/plug-ins.md describes each field."""

    name: str
    rules: Sequence[type[AnyWorld]]  # Every released version. New games get the last.
    cadence: type[Cadence]
    wires: Sequence[Wire] = ()
    bots: Mapping[str, MakeBot] = field(default_factory=dict)
    draw: Callable[[Any], Scene] | None = None
    encoding: Encoding | None = None  # With one, `tickhall.parallel_env` plays the game.
    description: str = ""  # One sentence, for the console's lobby.
    # For games with a waiting room: the console's, and matched ones.
    room_settings: Mapping[str, Any] = field(default_factory=dict)
    has_hidden_information: bool = False  # If so, watchers see its matched games late.
    server_scenes: Sequence[CheckScene] = ()
    client_scenes: Sequence[CheckScene] = ()
    extras: Extras = field(default_factory=Extras)

    def __post_init__(self) -> None:
        """Raises `ValueError`, which says what to mend."""
        if not (isinstance(self.name, str) and NAME.fullmatch(self.name)):
            raise ValueError(f"name: expected {NAME_RULE}, not {self.name!r}")
        if not (isinstance(self.cadence, type) and issubclass(self.cadence, Cadence)):
            raise ValueError("cadence: expected tickhall.OnClock, OnReplies or OnInput, uncalled")
        if not (isinstance(self.wires, Sequence) and all(isinstance(w, Wire) for w in self.wires)):
            raise ValueError("wires: expected a list such as [tickhall.JsonSocket()]")
        if len({type(wire) for wire in self.wires}) < len(self.wires):
            raise ValueError("wires: list each one once")
        if not isinstance(self.encoding, Encoding | None):
            raise ValueError("encoding: expected a tickhall.Encoding")
        self._check_rules()
        self._check_bots()
        self._check_scenes()
        self._check_room_settings()

    def _check_rules(self) -> None:
        if not (isinstance(self.rules, Sequence) and self.rules):
            raise ValueError("rules: expected a list of World classes, the newest last")
        for rules in self.rules:
            _check_version(rules, self.cadence)
        versions = [rules.version for rules in self.rules]
        if versions != sorted(set(versions)):
            raise ValueError(f"rules: each version must be above the one before, unlike {versions}")

    def _check_bots(self) -> None:
        for name in self.bots:
            if not _BOT_NAME.fullmatch(name):
                raise ValueError(f"bots: expected {BUILT_IN} or {BUILT_IN}:NAME, not {name!r}")
        if self.bots and BUILT_IN not in self.bots:
            raise ValueError(f"bots: name the usual one {BUILT_IN}")

    def _check_scenes(self) -> None:
        for name in ("server_scenes", "client_scenes"):
            scenes = getattr(self, name)
            if not (isinstance(scenes, Sequence) and all(type(s) is CheckScene for s in scenes)):
                raise ValueError(f"{name}: expected a list of tickhall.CheckScene")

    def _check_room_settings(self) -> None:
        if not isinstance(self.room_settings, Mapping):
            raise ValueError('room_settings: expected a dict such as {"rounds": 3}')
        try:
            if self.room_settings:
                with_changes(self.defaults, self.room_settings)
        except BadSetting as error:
            raise ValueError(str(error.under("room_settings"))) from None

    @property
    def title(self) -> str:
        return re.sub("[-_]", " ", self.name).capitalize()

    @property
    def has_competitions(self) -> bool:
        return any(wire.calls_bots for wire in self.wires)

    @cached_property
    def versions(self) -> Rules:
        return Rules(self.name, self.rules)

    @cached_property
    def defaults(self) -> Settings:
        return _settings_type(self.rules[-1])()

    @cached_property
    def artwork(self) -> Artwork[Any]:
        return self.extras.artwork(self.name, self.draw)


def _settings_type(rules: type[AnyWorld]) -> type[Settings]:
    fields = {one.name: one.type for one in msgspec.structs.fields(rules.state_type)}
    if not (isinstance(found := fields.get("settings"), type) and issubclass(found, Settings)):
        state = rules.state_type.__name__
        raise ValueError(f"rules: {state} needs a field `settings`, typed as a tickhall.Settings")
    return found


def _check_version(rules: Any, cadence: type[Cadence]) -> None:
    if not (isinstance(rules, type) and issubclass(rules, World)):
        raise ValueError(f"rules: {rules!r} is not a subclass of tickhall.World")
    name = rules.__name__
    if inspect.isabstract(rules):
        raise ValueError(f"rules: {name} lacks {', '.join(sorted(rules.__abstractmethods__))}")
    if not isinstance(getattr(rules, "version", None), int):
        raise ValueError(f"rules: {name} needs a `version`, such as 1")
    state = getattr(rules, "state_type", None)
    if not (isinstance(state, type) and issubclass(state, State)):
        raise ValueError(f"rules: {name} needs a `state_type`, a subclass of tickhall.State")
    settings = {one.name: one for one in msgspec.structs.fields(_settings_type(rules))}
    for setting in (*cadence.needs, *settings):
        if setting not in settings or settings[setting].required:
            raise ValueError(f"rules: the settings of {name} need `{setting}`, with a default")
