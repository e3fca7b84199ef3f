"""Reads a scenario: a TOML file with the games to play, their stages and their thresholds."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from msgspec import Meta, Struct
from msgspec.structs import asdict

from tickhall.config.plugins import find_plugin
from tickhall.load.plan import (
    MOST_GAMES,
    Behaviour,
    CannotRun,
    Conditions,
    GameBehaviour,
    Job,
    Levels,
    Phases,
    Stage,
    StageKind,
    Thresholds,
)
from tickhall.system.errors import CommandError
from tickhall.system.textfiles import from_home, read_toml
from worlds.contract.settings import BadSetting, Settings, TickMs, read_settings

VERSION = 1
DAY_S, LONGEST_DELAY_MS = 86_400, 1000
_MOST_STAGES, _LONGEST_NAME = 200, 40

_KINDS = get_args(StageKind)

_S = TypeVar("_S", bound=Struct)
_Table = dict[str, Any]
_Count = Annotated[int, Meta(ge=0, le=MOST_GAMES)]
_Limit = Annotated[float, Meta(ge=0, le=1e9)]
_Percent = Annotated[float, Meta(ge=0, le=100)]
_Delay = Annotated[float, Meta(ge=0, le=LONGEST_DELAY_MS)]


class _Thresholds(Settings, frozen=True, kw_only=True):
    latency_ms: _Limit | None = None
    lateness_ms: _Limit | None = None
    silence_ms: _Limit | None = None
    error_percent: _Limit | None = None


class _Network(Settings, frozen=True, kw_only=True):
    delay_ms: _Delay = 0
    jitter_ms: _Delay = 0
    loss_percent: _Percent = 0
    duplicate_percent: _Percent = 0


class _Game(Settings, frozen=True, kw_only=True):
    count: _Count
    players: Annotated[int, Meta(ge=1, le=26)] | None = None
    rate: Annotated[float, Meta(ge=0.1, le=1000)] | None = None
    tick_ms: TickMs | None = None
    dialect: str | None = None
    watchers: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    player_class: str | _Table | None = None
    thresholds: _Table = {}


class _Stage(Settings, frozen=True, kw_only=True):
    kind: StageKind
    duration_s: Annotated[float, Meta(ge=0.5, le=DAY_S)]
    name: Annotated[str, Meta(min_length=1, max_length=_LONGEST_NAME)] | None = None
    load_percent: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    games: _Table = {}
    measured: bool = True
    thresholds: _Table = {}


class _File(Settings, frozen=True, kw_only=True):
    version: int = VERSION
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    processes: Annotated[int, Meta(ge=1, le=256)] = 1
    bad_share: Annotated[float, Meta(ge=0, le=1)] = 0
    network: _Table = {}
    thresholds: _Table = {}
    games: _Table = {}
    stages: Annotated[list[_Table], Meta(max_length=_MOST_STAGES)] = []


def read_scenario(path: Path, phases: Phases, counts: Levels) -> Job:
    """`phases` serve if it has no stages, and `counts` overrule its own. Raises `CannotRun`."""
    try:
        job = _read(read_toml(path, "scenario"), phases, counts, from_home(path).resolve().parent)
    except BadSetting as error:
        raise CannotRun(f"{path}: {error}") from None
    except CommandError as error:
        raise CannotRun(str(error)) from None
    if not job.levels:
        raise CannotRun(f"{path}: it plays no games; add a table such as [games.NAME] with a count")
    return job


def _read(values: _Table, phases: Phases, counts: Levels, folder: Path) -> Job:
    if isinstance(version := values.get("version"), int) and version != VERSION:
        raise BadSetting("version", f"this Tickhall reads version {VERSION}, not {version}")
    if isinstance(values.get("stages"), dict):
        raise BadSetting("stages", "write [[stages]], in double brackets, above each stage")
    file = _table(_File, values, "")
    games = {kind: _read_game(kind, table) for kind, table in file.games.items()}
    levels = {kind: game.count for kind, game in games.items()} | counts
    if stages := _read_stages(file.stages, levels):
        levels = {kind: max(stage.levels[kind] for stage in stages) for kind in levels}
    behaviour = Behaviour(
        seed=file.seed,
        bad_share=file.bad_share,
        network=Conditions(**asdict(_table(_Network, file.network, "network"))),
        games={kind: _behaviour_of(kind, game) for kind, game in games.items()},
    )
    return Job(
        levels={kind: count for kind, count in levels.items() if count},
        behaviour=behaviour,
        phases=phases,
        stages=stages,
        thresholds=_thresholds(file.thresholds, "thresholds"),
        game_thresholds={
            kind: _thresholds(game.thresholds, f"games.{kind}.thresholds")
            for kind, game in games.items()
        },
        processes=file.processes,
        class_folders=[str(folder), str(Path.cwd())],
    )


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except BadSetting as error:
        raise (error.under(place) if place else error) from None


def _table(form: type[_S], values: object, place: str) -> _S:
    """A key may be spelt as its option is, with hyphens."""
    with _at(place):
        if isinstance(values, dict):
            plain = {key.replace("-", "_"): value for key, value in values.items()}
            if len(plain) < len(values):
                twice = next(
                    key for key in values if "-" in key and key.replace("-", "_") in values
                )
                raise BadSetting(twice, "it is given twice")
            values = plain
        return read_settings(form, values)


def _thresholds(values: _Table, place: str) -> Thresholds:
    return Thresholds(**asdict(_table(_Thresholds, values, place)))


def _read_game(kind: str, values: object) -> _Game:
    try:
        find_plugin(kind)
    except CommandError as error:
        raise BadSetting(f"games.{kind}", str(error)) from None
    return _table(_Game, values if isinstance(values, dict) else {"count": values}, f"games.{kind}")


def _behaviour_of(kind: str, game: _Game) -> GameBehaviour:
    named = game.player_class
    classes: _Table | None = {named: 1} if isinstance(named, str) else named
    for name, weight in (classes or {}).items():
        if type(weight) not in (int, float) or not 0 < weight <= MOST_GAMES:
            reason = 'expected a weight above 0, as in {"bots:Camper" = 3, default = 1}'
            raise BadSetting(f"games.{kind}.player_class.{name}", reason)
    return GameBehaviour(
        players=game.players,
        actions_per_second=game.rate,
        tick_ms=game.tick_ms,
        dialect=game.dialect,
        watchers=game.watchers,
        player_classes=classes,
    )


def _read_stages(tables: list[_Table], counts: Levels) -> list[Stage]:
    stages: list[Stage] = []
    steady = counts  # What a stage that names no load keeps. A spike leaves it as it was.
    for number, table in enumerate(tables, 1):
        with _at(f"stage {number}"):
            stage = _read_stage(table)
            levels = _levels_of(stage, counts, steady, is_first=not stages)
            name = stage.name or f"{number} {stage.kind}"
            if any(name == earlier.name for earlier in stages):
                raise BadSetting("name", "an earlier stage has it")
            limits = _thresholds(stage.thresholds, "thresholds")
        stages.append(Stage(name, stage.kind, stage.duration_s, levels, stage.measured, limits))
        steady = steady if stage.kind == "spike" else levels
    marks = "".join("m" if stage.is_measured else " " for stage in stages).strip()
    if " " in marks or (stages and not marks):
        reason = "measured = false suits only stages before and after those that are measured"
        raise BadSetting("stages", reason)
    if counts and stages and not any(any(one.levels.values()) for one in stages if one.is_measured):
        raise BadSetting("stages", "those that are measured play no games")
    return stages


def _read_stage(table: _Table) -> _Stage:
    if isinstance(kind := table.get("kind"), str):
        table = table | {"kind": kind.strip().lower()}
        if table["kind"] not in _KINDS:
            raise BadSetting("kind", f"invalid choice {kind!r}; choose from {', '.join(_KINDS)}")
    return _table(_Stage, table, "")


def _levels_of(stage: _Stage, counts: Levels, steady: Levels, *, is_first: bool) -> Levels:
    has_load = stage.load_percent is not None or bool(stage.games)
    if stage.kind == "spike" and not has_load:
        raise BadSetting("load_percent", "a spike needs it, or games")
    if stage.kind == "reconnect" and (is_first or has_load):
        raise BadSetting("kind", "reconnect keeps the games of an earlier stage, and sets no load")
    levels = counts if stage.kind == "ramp" and not has_load else steady
    if (percent := stage.load_percent) is not None:
        levels = {kind: math.ceil(count * percent / 100) for kind, count in counts.items()}
        if max(levels.values(), default=0) > MOST_GAMES:
            raise BadSetting("load_percent", f"it makes more than {MOST_GAMES} games")
    return levels | _own_counts(stage.games, counts)


def _own_counts(games: Mapping[str, Any], counts: Levels) -> Levels:
    for kind, count in games.items():
        if kind not in counts:
            raise BadSetting(f"games.{kind}", f"the scenario has no table [games.{kind}]")
        if type(count) is not int or not 0 <= count <= MOST_GAMES:
            raise BadSetting(f"games.{kind}", f"expected a count from 0 to {MOST_GAMES}")
    return dict(games)
