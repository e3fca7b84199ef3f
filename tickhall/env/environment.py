"""Any game that has an encoding, as a PettingZoo `ParallelEnv`. One step is one offline turn."""

import secrets
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cache
from pkgutil import resolve_name
from typing import Any, Self, cast

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from actors.runtime.kind import Entrant
from tickhall.env.arguments import check_arguments, plugin_of, read_changes, read_seed
from tickhall.env.encoder import Agent, Array, Encoder, Observations, Translator, action_number
from tickhall.env.rendering import RENDER_MODES, Renderer
from tickhall.env.stock import StockEncoder
from tickhall.offline.game import OfflineGame, offline_settings
from tickhall.plugin import GamePlugin
from worlds.contract.rng import Rng
from worlds.contract.settings import BadSetting
from worlds.contract.world import AnyWorld, Seat, Standing

_SEEDS = 1 << 53  # As many as a server draws from.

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
        self._plugin = plugin = plugin_of(game)
        if agents is None:
            agents = 1 if opponents else 2
        check_arguments(plugin, agents, opponents, max_cycles, render_mode)
        self.max_cycles, self.render_mode = max_cycles, render_mode
        self.possible_agents = [f"player_{number}" for number in range(agents)]
        self._entrants = [Entrant(agent, "") for agent in self.possible_agents]
        self._entrants += [Entrant(name, name) for name in opponents]
        own = plugin.extras.encoder
        defaults = _own_encoder(own).settings if own else {}
        self._changes = {**defaults, **read_changes(settings)}
        self._settings = offline_settings(plugin, self._changes)
        self.metadata: dict[str, Any] = {
            "name": f"{plugin.name}_v{plugin.versions.newest.version}",
            "render_modes": list(RENDER_MODES if plugin.draw else ()),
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
        self._renderer = Renderer(self.metadata["render_fps"])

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
        else:
            self._seeds = Rng(seed := read_seed(seed))
        observations = self._start(seed)
        agent = self.possible_agents[0]
        if (shape := observations[agent].shape) != (first := self.observation_spaces[agent].shape):
            raise ValueError(
                f"encoding: `observe` gave {first} in one game, and {shape} in another"
            )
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
        is_simple = not (self._plugin.encoding or game.world.reseats)
        self._is_plain = is_simple and self.render_mode != "human"
        self._seat(dict(zip(self.possible_agents, game.seats, strict=False)), game.scores())
        self._latest = self._encoder.observe()
        return self._latest.copy()

    def _seat(self, seats: dict[Agent, Seat], scores: Mapping[Seat, int]) -> None:
        """Lays out all that a step needs for these live agents, so that it has little to do."""
        self.agents, self._seats = list(seats), list(seats.items())
        self._encoder.seat(self._seats)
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
        # A tick of the rules takes a few microseconds, so the plain case makes few calls.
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
        observations, falses = encoder.observe(), self._falses
        return observations, rewards, falses.copy(), falses.copy(), infos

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
        self._latest = encoder.observe() | last
        infos: Infos = self._infos() | {agent: {} for agent in gone}
        is_cut_short = game.over and (game.was_stopped or encoder.ends_on_time)
        truncations = {agent: is_cut_short and agent not in gone for agent in everyone}
        terminations = {one: one in gone or (game.over and not is_cut_short) for one in everyone}
        for agent in everyone if game.over else gone:
            infos[agent]["score"] = totals[agent]
        if game.over:
            self.agents = []
        return self._latest.copy(), rewards, terminations, truncations, infos

    def render(self) -> str | Array | None:
        """Shows what an onlooker sees, which may be more than any agent does."""
        world = self._game.world
        scene = self._plugin.artwork.scene(world.view(None))
        return self._renderer.render(self.render_mode, scene, world.standings())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A search makes many copies, so they share what never changes."""
        fixed = [self._named, self._entrants, self._settings, self.observation_spaces]
        memo |= {id(one): one for one in (*fixed, *self._tables.values())}
        memo[id(self)] = twin = type(self).__new__(type(self))
        twin.__setstate__(deepcopy(self.__getstate__(), memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """For `pickle` and `copy.deepcopy`. The world goes as it would into a store."""
        game = {**vars(self._game), "plugin": None, "world": self._game.world.save()}
        return {**vars(self), "_plugin": None, "_encoder": None, "_standings": None, "_game": game}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._plugin = plugin = plugin_of(self._named)
        # Unpickled settings would be saved with their defaults, and so give another hash.
        self._settings = offline_settings(plugin, self._changes)
        world = plugin.versions.of(saved := state["_game"]["world"]).restore(saved)
        self._game = OfflineGame.__new__(OfflineGame)
        vars(self._game).update(state["_game"], plugin=plugin, world=world)
        self._encoder = _encoder_of(plugin, world)
        self._encoder.seat(self._seats)


def _encoder_of(plugin: GamePlugin, world: AnyWorld) -> Encoder[Any]:
    if plugin.encoding:
        return StockEncoder(world, plugin.encoding)
    return _own_encoder(plugin.extras.encoder)(world)


@cache
def _own_encoder(name: str) -> type[Encoder[Any]]:
    return cast(type[Encoder[Any]], resolve_name(name))
