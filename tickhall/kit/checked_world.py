"""Calls a world as its actor would, and checks the contract after each call."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from actors.storage.formats import End, Join, Leave, Step, encode
from tickhall.kit import formats
from tickhall.kit.comparing import Snapshot, saved_difference
from tickhall.kit.findings import Finding, calling, quote
from tickhall.kit.recording import Outcome, Recording, answers_of
from tickhall.plugin import GamePlugin
from worlds.contract.world import AnyWorld, Bot, Refused, Role, Seat, World


class _Sent(NamedTuple):
    what: str
    snapshot: Snapshot


class CheckedWorld:
    """Each method raises `Finding`, or else adds what it did to the recording."""

    def __init__(self, plugin: GamePlugin, rules: type[AnyWorld], recording: Recording) -> None:
        self._plugin, self._rules, self._recording = plugin, rules, recording
        self._sent: list[list[_Sent]] = []  # For each input.
        self._saved = b""
        self.seats: dict[Seat, Role] = {}
        self.acting: list[Seat] = []
        self.controls: dict[Seat, list[Any]] = {}  # The actions that each seat's scene offers.
        self.ready = False
        self._world = recording.create(rules)
        self._inspect()

    @property
    def over(self) -> bool:
        return bool(self._world.state.over)

    @property
    def tick(self) -> int:
        return int(self._world.state.tick)

    def join(self, name: str, role: Role) -> Seat | Refused:
        what, before = f"`join({name!r}, {role})`", self.seats
        with calling(what, "To turn a player away, raise tickhall.Refused."):
            was_full = self._world.is_full
            try:
                joined = self._world.join(name, role)
            except Refused as refusal:
                self._expect_no_change(f"{what} raised Refused, but", "Refuse before any change.")
                return refusal
            seat, updates = joined if isinstance(joined, tuple) else (joined, ())
            if not (isinstance(seat, str) and seat and seat in self._world.seats()):
                raise Finding(f"{what} must return one of `seats()`, as text, not {quote(seat)}.")
            if was_full and role is Role.PLAYER:
                raise Finding(f"{what} gave a seat, though `is_full` was true.")
            if before.get(seat) is Role.PLAYER:
                raise Finding(f"{what} returned {seat!r}, which another player holds.")
            if (kept := self._world.seats()[seat]) is not role:
                raise Finding(
                    f"After {what}, `seats()` gives {seat!r} the role {kept!r}. Keep the role that"
                    " `join` is given: it tells the server which seats its built-in bots play."
                )
        self._record(encode(Join(name, role)), "join", updates)
        return seat

    def leave(self, seat: Seat) -> None:
        with calling(f"`leave({seat!r})`", "A player may leave at any moment."):
            updates = self._world.leave(seat)
        self._record(encode(Leave(seat)), "leave", updates)
        if self.seats.get(seat) is Role.PLAYER and not self.over:
            raise Finding(
                f"After `leave({seat!r})`, `seats()` still lists it as a player's."
                " Drop the seat, or give it the role tickhall.Role.BOT for a bot to play on."
            )

    def step(self, actions: list[tuple[Seat, Any]]) -> None:
        entry, tick, what = encode(Step(actions)), self.tick, f"`step({quote(actions)})`"
        advice = (
            "If an action caused it, ignore that action: a client may send any value of"
            " `action_type` at any time, and anyone may have left."
        )
        with calling(what, advice if actions else ""):
            updates = self._world.step(actions)
        if self.tick != tick + 1:
            raise Finding(
                f"{what} took `state.tick` from {tick} to {self.tick}."
                " Every step must add 1 to it, even one that ignores all its actions."
            )
        self._record(entry, "step", updates)

    def end(self) -> None:
        with calling("`end`", "An operator may end a game at any moment."):
            updates = self._world.end()
        if not self.over:
            raise Finding("`end` must set `state.over`, as `super().end()` does.")
        self._record(encode(End()), "end", updates)

    def ask(self, seat: Seat, bot: Bot, name: str) -> Sequence[Any]:
        with calling(f"`observe({seat!r})`"):
            observation = self._world.observe(seat)
        with calling(f"The bot {name}, in seat {seat!r},"):
            actions = bot.decide(observation)
        if not isinstance(actions, list | tuple):
            raise Finding(f"The bot {name} must return a list of actions, not {quote(actions)}.")
        for action in actions:
            formats.check_bot_action(self._rules, action, name)
        self._expect_no_change(
            f"The bot {name}, or `observe`,",
            "Give a bot copies, and let it take chance from a tickhall.Rng of its own.",
        )
        return actions

    def check_all_that_was_sent(self) -> None:
        for sent in self._sent:
            _expect_unchanged(sent)

    def _record(self, entry: bytes, method: str, updates: Any) -> None:
        _expect_unchanged(self._sent[-1])
        with calling(f"Reading what `{method}` returned", "Return None, or (seat, update) pairs."):
            sent = [
                _Sent(f"An update from `{method}`", Snapshot(update)) for _, update in updates or ()
            ]
        self._recording.entries.append(entry)
        self._inspect(sent)

    def _inspect(self, updates: Iterable[_Sent] = ()) -> None:
        self._save()
        self._ask_questions()
        clients = [seat for seat, role in self.seats.items() if role is not Role.BOT]
        viewers = self.seats if self._recording.has_json_views else clients
        self._sent.append([*updates, *map(self._show, [*viewers, None])])
        if self._rules.replay_view is not World.replay_view:
            self._check_view("`replay_view()`", self._world.replay_view)
        self._expect_no_change(
            "`view`", "It is called once for each viewer, and never in recovery."
        )
        with calling("Asked a second time, the game"):
            answers = answers_of(self._world, self._recording.has_json_views)
        self._recording.outcomes.append(Outcome(self._saved, answers))

    def _save(self) -> None:
        world = self._world
        with calling("`save`", "The state may hold only structs and plain values."):
            snapshot = Snapshot(world.state)
            self._saved = world.save()
            if change := snapshot.change("state"):
                raise Finding(f"`save` changed the state: {change}. It may run at any moment.")
        self._expect_no_change("`save`", "It may run at any moment.")

    def _ask_questions(self) -> None:
        world = self._world
        with calling("`seats`, `ready` or `can_act`"):
            self.seats, ready = dict(world.seats()), world.ready
            self.acting = [seat for seat in self.seats if world.can_act(seat)]
        if callable(ready):
            raise Finding("`ready` is a method, so it is always true. Mark it with @property.")
        self.ready = bool(ready)
        for seat, role in self.seats.items():
            if not (isinstance(seat, str) and isinstance(role, Role)):
                raise Finding(f"`seats()` must map text to a tickhall.Role: {quote(self.seats)}.")
            if role is Role.BOT and not self._plugin.bots:
                raise Finding(f"`seats()` gives {seat!r} to a bot, but the plug-in has no `bots`.")
        formats.check_standings(world)
        self._expect_no_change("`seats`, `ready`, `can_act` or `standings`", "They may only read.")

    def _show(self, seat: Seat | None) -> _Sent:
        advice = "" if seat else "None is an onlooker, who may watch at any moment."
        return self._check_view(f"`view({seat!r})`", partial(self._world.view, seat), advice, seat)

    def _check_view(
        self, what: str, look: Callable[[], Any], advice: str = "", seat: Seat | None = None
    ) -> _Sent:
        with calling(what, advice):
            view = look()
        if self._recording.has_json_views:
            formats.check_view(self._rules, view, what)
        with calling(f"Copying {what}"):
            sent = _Sent(what, Snapshot(view))
        if self._plugin.draw is not None:
            advice = "It gets every view: an onlooker's, before anyone joins, and after the end."
            with calling(drawing := f"`draw`, given {what},", advice):
                scene = self._plugin.draw(view)
            self.controls[seat or ""] = formats.check_scene(self._rules, scene, drawing)
            if change := sent.snapshot.change("view"):
                raise Finding(f"{drawing} changed it: {change}.")
        return sent

    def _expect_no_change(self, culprit: str, advice: str) -> None:
        with calling("`save`"):
            saved = self._world.save()
        if saved != self._saved:
            change = saved_difference(self._saved, saved)
            raise Finding(f"{culprit} changed the state: {change}. {advice}")


def _expect_unchanged(all_sent: list[_Sent]) -> None:
    for sent in all_sent:
        with calling(f"Copying {sent.what}"):
            change = sent.snapshot.change("value")
        if change:
            raise Finding(
                f"{sent.what} changed after it was sent: {change}."
                " It is written to clients later, so it must hold copies of the state's lists,"
                " dicts and structs, and never those themselves."
            )
