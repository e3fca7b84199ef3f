"""Turns an ended game's replay into watch frames, a segment at a time.

Anyone may ask, so the work is done for one request at a time, in slices between live games' ticks,
and is bounded in size and in time.
"""

import zlib
from collections import OrderedDict
from collections.abc import Mapping

import trio

from actors.runtime.kind import GameKind, PollTally, Renderer, count_poll
from actors.runtime.lobby import Lobby
from actors.storage.formats import GameState, PollRecord, Report
from actors.storage.replay import BadReplay, Playback, Replay, read_replay
from protocols.api.lookups import fetch_replay, find_ended
from protocols.api.replies import Problem
from worlds.contract.world import AnyWorld, Seat

SEGMENT_TICKS = 2000  # As in static/lib/replay-frames.js.
_SLICE_S, _REST_S = 0.002, 0.001
_WITHIN_S = 30
_LARGEST_REPLAY_BYTES = 16 << 20
_KEPT_BYTES = 16 << 20  # Compressed. When full, the segment unused for longest is dropped.
_WAITING_LIMIT = 16  # Requests behind the one in hand. When full, a new one is refused.
_GZIP = 31
_TOO_LONG = "the replay is too long to show here; download it, and use `tickhall replay`"


class ReplaySegments:
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self._turn = trio.Lock()
        self._kept: OrderedDict[tuple[str, int], bytes] = OrderedDict()

    async def get(self, game_id: str, number: int) -> bytes:
        """Gzipped JSON: the scenery, and the frames from tick `number * SEGMENT_TICKS` on."""
        key, report = (game_id, number), await find_ended(self._lobby, game_id)
        if key not in self._kept:
            if self._turn.statistics().tasks_waiting >= _WAITING_LIMIT:
                raise Problem(503, "the server is busy with other replays; try again")
            async with self._turn:
                if key not in self._kept:
                    self._keep(key, await self._make(report, number))
        self._kept.move_to_end(key)
        return self._kept[key]

    def _keep(self, key: tuple[str, int], segment: bytes) -> None:
        while self._kept and sum(map(len, self._kept.values())) + len(segment) > _KEPT_BYTES:
            self._kept.popitem(last=False)
        self._kept[key] = segment

    async def _make(self, report: Report, number: int) -> bytes:
        if number * SEGMENT_TICKS > report.tick:
            raise Problem(404, f"the game ended at tick {report.tick}")
        data = await fetch_replay(self._lobby, report)
        if (kind := self._lobby.kinds.get(report.kind)) is None:
            raise Problem(503, f"the plug-in for {report.kind} is not installed")
        if len(data) <= _LARGEST_REPLAY_BYTES:
            with trio.move_on_after(_WITHIN_S):
                try:
                    replay, rules = await trio.to_thread.run_sync(_read, data, kind)
                    renderer = kind.renderer.for_replays()
                    return await render_segment(replay, rules, renderer, number * SEGMENT_TICKS)
                except (BadReplay, ValueError) as error:
                    raise Problem(410, f"the replay cannot be played: {error}") from None
        raise Problem(503, _TOO_LONG)


def _read(data: bytes, kind: GameKind) -> tuple[Replay, type[AnyWorld]]:
    rules = (replay := read_replay(data)).rules_among(kind.rules)
    rules.restore(replay.chunks[0].start or b"")  # A large map is slow to lay out the first time.
    return replay, rules


class _Slices:
    def __init__(self) -> None:
        self._ends_at = trio.current_time() + _SLICE_S

    async def rest_if_due(self) -> None:
        if trio.current_time() >= self._ends_at:
            await trio.sleep(_REST_S)
            self._ends_at = trio.current_time() + _SLICE_S


class _PollHistory:
    """Reads replies a chunk ahead of the play, since a late one is recorded after its tick."""

    def __init__(self, replay: Replay, rules: type[AnyWorld]) -> None:
        self._chunks = (Replay(replay.result, [chunk]).replies(rules) for chunk in replay.chunks)
        self._coming: dict[int, list[PollRecord]] = {}
        self._read_to = 0
        self._polls: dict[Seat, PollTally] = {}

    async def after(self, tick: int, slices: _Slices) -> Mapping[Seat, PollTally]:
        while self._read_to <= tick + 1 and (found := next(self._chunks, None)) is not None:
            for number, replies in found.items():
                self._coming.setdefault(number, []).extend(replies)
                self._read_to = max(self._read_to, number)
            await slices.rest_if_due()
        for reply in self._coming.pop(tick, ()):
            count_poll(self._polls, reply)
        return self._polls


async def render_segment(
    replay: Replay, rules: type[AnyWorld], renderer: Renderer, first_tick: int, more: bytes = b""
) -> bytes:
    """`more` is further members of the JSON object, each with its comma."""
    playback, history, slices = Playback(replay, rules), _PollHistory(replay, rules), _Slices()
    packer = zlib.compressobj(wbits=_GZIP)
    packed, comma = [packer.compress(b'{%b"frames":[' % more)], b""
    for _ in playback.ticks():
        world = playback.world
        if world.state.tick >= first_tick + SEGMENT_TICKS:
            break
        polls = await history.after(world.state.tick, slices)
        if world.state.tick >= first_tick:
            frame = renderer.frame(world, GameState.RUNNING, polls)
            packed.append(packer.compress(comma + frame))
            comma = b","
        await slices.rest_if_due()
    packed.append(packer.compress(b'],"scenery":%b}' % renderer.scenery(playback.world)))
    return b"".join([*packed, packer.flush()])
