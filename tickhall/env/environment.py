"""Any game that has an encoding, as a PettingZoo `ParallelEnv`. One step is one offline turn."""

import secrets
from collections.abc import Mapping, Sequence
from functools import cache
from numbers import Integral
from pkgutil import resolve_name
from typing import Any, cast

import numpy as np
import rich
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from actors.runtime.kind import Entrant
from tickhall.config.plugins import find_plugin
from tickhall.env.encoder import Agent, Array, Encoder, Observations, Translator, action_number
from tickhall.env.rendering import as_image, as_text, image_size
from tickhall.env.stock import StockEncoder
from tickhall.offline.game import OfflineGame, built_in_bots, offline_settings
from tickhall.plugin import GamePlugin
from tickhall.system.errors import CommandError
from worlds.contract.rng import Rng
from worlds.contract.settings import BadSetting
from worlds.contract.world import AnyWorld, Seat, Standing

_RENDER_MODES = ("ansi", "human", "rgb_array")
_SEEDS = 1 << 53  # As many as a server draws from.
_MOST_AGENTS = 1000

Infos = dict[Agent, dict[str, Any]]
Step = tuple[Observations, dict[Agent, float], dict[Agent, bool], dict[Agent, bool], Infos]
_Move = tuple[Seat, Any]


class Environment(ParallelEnv):  # type: ignore[misc]  # PettingZoo ships no types.
    def __init__(
        self,
        game: str | GamePlugin,
        agents: int | None,
        opponents: Sequence[str],
        max_cycles: int | None,
        render_mode: str | None,
        settings: Mapping[str, Any],
    ) -> None:
        self._named = game
        self._plugin = plugin = _find(game)
        if agents is None:
            agents = 1 if opponents else 2
        _check_arguments(plugin, agents, opponents, max_cycles, render_mode)
        self.max_cycles, self.render_mode = max_cycles, render_mode
        self.possible_agents = [f"player_{number}" for number in range(agents)]
        self._entrants = [Entrant(agent, "") for agent in self.possible_agents]
        self._entrants += [Entrant(name, name) for name in opponents]
        own = plugin.extras.encoder
        defaults = _own_encoder(own).settings if own else {}
        self._changes = {**defaults, **settings}
        self._settings = offline_settings(plugin, self._changes)
        self.metadata = {
            "name": f"{plugin.name}_v{plugin.versions.newest.version}",
            "render_modes": list(_RENDER_MODES if plugin.draw else ()),
            "render_fps": max(1, round(1000 / getattr(self._settings, "tick_ms", 250))),
        }
        self._seeds = Rng(secrets.randbits(64))
        self._tables: dict[Seat, dict[int, _Move | None]] = {}  # What each number plays.
        # A trial game shows whether these players and settings make one, and what it looks like.
        sample = self._start(0)[self.possible_agents[0]]
        self.agents: list[Agent] = []
        encoder = self._encoder
        high = np.broadcast_to(np.array(encoder.high, sample.dtype), sample.shape)
        self.observation_spaces = {
            agent: Box(encoder.low, high, sample.shape, sample.dtype.type)
            for agent in self.possible_agents
        }
        self.action_spaces: dict[Agent, Discrete[np.int64]] = {
            agent: Discrete(len(encoder.actions)) for agent in self.possible_agents
        }
        self._image_size: tuple[int, int] | None = None

    def observation_space(self, agent: Agent) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: Agent) -> "Discrete[np.int64]":
        return self.action_spaces[agent]

    @property
    def game_seed(self) -> int:
        """The seed that gives this episode's game, here or on a server."""
        return self._game.seed

    def translator(self) -> Translator:
        """A new one, for one seat on a server."""
        return self._encoder.translator()

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        if seed is None:
            seed = self._seeds.below(_SEEDS)
        elif _is_whole(seed, -(1 << 63), (1 << 63) - 1):
            self._seeds = Rng(seed := int(seed))
        else:
            raise BadSetting("seed", f"expected a whole number of up to 64 bits, not {seed!r}")
        observations = self._start(seed)
        if self.render_mode == "human":
            self.render()
        return observations, self._infos()

    def _start(self, seed: int) -> Observations:
        try:
            self._game = game = OfflineGame(
                self._plugin, self._settings, seed, self._entrants, max_turns=self.max_cycles
            )
        except BadSetting as error:
            if not error.field.startswith("bots"):
                raise
            count = len(self._entrants)
            raise BadSetting("agents and opponents", f"{count} in all; {error.reason}") from None
        self._encoder = _encoder_of(self._plugin, game.world)
        self._standings = game.world.standings()
        # If so, nobody loses a seat, and the rules ignore the moves of those who cannot act.
        self._is_plain = not (
            self._plugin.encoding or game.world.reseats or self.render_mode == "human"
        )
        self._seat(dict(zip(self.possible_agents, game.seats, strict=False)), game.scores())
        self._latest = self._encoder.observe(self._seats)
        return self._latest

    def _seat(self, seats: dict[Agent, Seat], scores: Mapping[Seat, int]) -> None:
        """Lays out all that a step needs for these live agents, so that it has little to do."""
        self.agents, self._seats = list(seats), list(seats.items())
        self._scores = {agent: scores.get(seat, 0) for agent, seat in self._seats}
        self._agent_in = {seat: agent for agent, seat in self._seats}
        self._zeros, self._falses = dict.fromkeys(seats, 0.0), dict.fromkeys(seats, False)
        for seat in seats.values():
            if seat not in self._tables:
                moves = [None, *((seat, action) for action in self._encoder.actions[1:])]
                self._tables[seat] = dict(enumerate(moves))
        self._moves = [(agent, self._tables[seat]) for agent, seat in self._seats]

    def step(self, actions: Mapping[Agent, Any]) -> Step:
        """An action that cannot be read raises `ValueError`, and the game stays as it was."""
        # This costs about as much as the rules do, so the usual case makes few calls.
        game, encoder, tables, moves = self._game, self._encoder, self._moves, []
        world = game.world
        infos: Infos = {}
        try:
            for agent, table in tables:
                infos[agent] = {}
                if move := table[actions[agent]]:
                    moves.append(move)
            if len(actions) != len(tables) or not self.agents:
                raise LookupError
        except (LookupError, TypeError):
            moves, infos = self._read_with_care(actions), {agent: {} for agent, _ in tables}
        if not self._is_plain:
            return self._step_in_full(moves)
        game.step(moves)
        if world.state.over:
            return self._outcome()
        if (standings := world.standings()) is self._standings:  # Our rules keep the list.
            rewards = self._zeros.copy()
        else:
            self._standings, rewards = standings, self._reward(standings)
        return (
            encoder.observe(self._seats),
            rewards,
            self._falses.copy(),
            self._falses.copy(),
            infos,
        )

    def _read_with_care(self, actions: Mapping[Agent, Any]) -> list[_Move]:
        """Actions of agents who have finished are ignored, since some wrappers go on sending."""
        if not self.agents:
            raise RuntimeError("no episode is running; call reset() first")
        if not isinstance(actions, Mapping):
            raise ValueError(f"expected a dict with an action for each of {self.agents}")
        for agent in actions:
            if agent not in self.possible_agents:
                raise ValueError(f"{agent!r} is not one of the agents {self.possible_agents}")
        moves = []
        for agent, table in self._moves:
            if agent not in actions:
                raise ValueError(f"{agent} has no action; give it 0 to do nothing")
            if move := table[action_number(actions[agent], len(table), agent)]:
                moves.append(move)
        return moves

    def _reward(self, standings: Sequence[Standing]) -> dict[Agent, float]:
        """What each has scored since the last call. A seat that is listed twice has its first."""
        rewards, scores, unread = self._zeros.copy(), self._scores, self._agent_in.copy()
        for one in standings:
            if (agent := unread.pop(one.id, None)) and one.score != scores[agent]:
                rewards[agent], scores[agent] = float(one.score - scores[agent]), one.score
        return rewards

    def _infos(self) -> Infos:
        if not self._encoder.has_masks:
            return {agent: {} for agent, _ in self._seats}
        return {agent: {"action_mask": self._encoder.mask(seat)} for agent, seat in self._seats}

    def _step_in_full(self, moves: list[_Move]) -> Step:
        game = self._game
        game.step([move for move in moves if game.world.can_act(move[0])])
        outcome = self._outcome()
        if self.render_mode == "human":
            self.render()
        return outcome

    def _outcome(self) -> Step:
        """Of any step, even one in which the game ended or the rules put an agent out."""
        game, encoder, everyone = self._game, self._encoder, dict(self._seats)
        scores, seated = game.scores(), game.world.seats()
        gone = {agent: seat for agent, seat in self._seats if seat not in seated}
        for seat in gone.values():
            if (score := encoder.parting_score(seat)) is not None:
                scores[seat] = score
        rewards = self._reward([Standing(seat, "", score) for seat, score in scores.items()])
        totals = self._scores
        if gone:
            self._seat({one: seat for one, seat in self._seats if one not in gone}, scores)
        # Who has lost their seat has no view, and gets their last observation again.
        last = {agent: self._latest[agent].copy() for agent in gone}
        self._latest = observations = encoder.observe(self._seats) | last
        infos = self._infos() | {agent: {} for agent in gone}
        is_cut_short = game.over and (game.was_stopped or encoder.ends_on_time)
        truncations = {agent: is_cut_short and agent not in gone for agent in everyone}
        terminations = {one: one in gone or (game.over and not is_cut_short) for one in everyone}
        for agent in everyone if game.over else gone:
            infos[agent]["score"] = totals[agent]
        if game.over:
            self.agents = []
        return observations, rewards, terminations, truncations, infos

    def render(self) -> str | Array | None:
        """Shows what an onlooker sees, which may be more than any agent does."""
        if self.render_mode is None:
            raise RuntimeError(f"give parallel_env a render_mode: {', '.join(_RENDER_MODES)}")
        world = self._game.world
        scene, standings = self._plugin.artwork.scene(world.view(None)), world.standings()
        if self.render_mode == "rgb_array":
            self._image_size = self._image_size or image_size(scene, standings)
            return as_image(scene, standings, self._image_size)
        text = as_text(scene, standings)
        if self.render_mode == "ansi":
            return "".join(row.rstrip() + "\n" for row in text.plain.splitlines())
        rich.get_console().clear()
        rich.get_console().print(text, no_wrap=True, overflow="crop")
        return None

    def __getstate__(self) -> dict[str, Any]:
        """For `pickle` and `copy.deepcopy`. The world goes as it would into a store."""
        game = {**vars(self._game), "plugin": None, "world": self._game.world.save()}
        return {**vars(self), "_plugin": None, "_encoder": None, "_standings": None, "_game": game}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._plugin = plugin = _find(self._named)
        # Unpickled settings would be saved with their defaults, and so give another hash.
        self._settings = offline_settings(plugin, self._changes)
        world = plugin.versions.of(saved := state["_game"]["world"]).restore(saved)
        self._game = OfflineGame.__new__(OfflineGame)
        vars(self._game).update(state["_game"], plugin=plugin, world=world)
        self._encoder = _encoder_of(plugin, world)


def _find(game: str | GamePlugin) -> GamePlugin:
    if not isinstance(game, str | GamePlugin):
        raise ValueError(f"expected the name of a game or a tickhall.GamePlugin, not {game!r}")
    try:
        plugin = find_plugin(game) if isinstance(game, str) else game
    except CommandError as error:
        raise ValueError(str(error)) from None
    if not (plugin.encoding or plugin.extras.encoder):
        raise ValueError(f"{plugin.name} has no environment, since its plug-in has no `encoding`")
    return plugin


def _encoder_of(plugin: GamePlugin, world: AnyWorld) -> Encoder[Any]:
    if plugin.encoding:
        return StockEncoder(world, plugin.encoding)
    return _own_encoder(plugin.extras.encoder)(world)


@cache
def _own_encoder(name: str) -> type[Encoder[Any]]:
    return cast(type[Encoder[Any]], resolve_name(name))


def _is_whole(value: object, least: int, most: int) -> bool:
    is_number = isinstance(value, Integral) and not isinstance(value, bool)
    return is_number and least <= int(value) <= most  # type: ignore[call-overload]


def _check_arguments(
    plugin: GamePlugin, agents: Any, opponents: Any, max_cycles: Any, render_mode: Any
) -> None:
    if not _is_whole(agents, 1, _MOST_AGENTS):
        raise BadSetting("agents", f"expected a number from 1 to {_MOST_AGENTS}, not {agents!r}")
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        raise BadSetting("opponents", f'expected a list such as ["builtin"], not {opponents!r}')
    for name in opponents:
        if name not in (known := built_in_bots(plugin)):
            choices = f"choose from {', '.join(known)}" if known else f"{plugin.name} has none"
            raise BadSetting("opponents", f"{name!r} names no built-in bot; {choices}")
    if not (max_cycles is None or _is_whole(max_cycles, 1, 1 << 63)):
        raise BadSetting("max_cycles", f"expected a whole number above 0, not {max_cycles!r}")
    if render_mode not in (None, *_RENDER_MODES):
        raise BadSetting("render_mode", f"expected one of {_RENDER_MODES}, not {render_mode!r}")
    if render_mode and plugin.draw is None:
        raise BadSetting("render_mode", f"the plug-in {plugin.name} has no `draw`")
