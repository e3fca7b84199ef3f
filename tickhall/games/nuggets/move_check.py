"""Tells a Nuggets server that moves players wrongly from a network that muddles datagrams. No I/O.

One odd move proves little: a doubled key whose first display is lost looks like a step of two. So a
move is a violation at once only if all the recent keys together could not make it. After smaller
oddities the player lets the network drain, and tries single keys, each with a longer wait.
"""

from collections import deque

from tickhall.games.nuggets.checks import shows_another_player
from tickhall.load.player import Violation
from worlds.nuggets.terrain import DIRECTIONS

_SPARE_STEPS = 2  # For doubled keys, and players who swap places with us.
_KEYS_KEPT = 16  # Times as many as the places that are kept.
_ODD_ENOUGH = 2.0
# What a move adds to the oddness: an expected one, an odd one near a recent place, any other.
_ON_A_GOOD_NETWORK, _ON_A_BAD_NETWORK = (-0.05, 1.0, 1.0), (-0.3, 0.1, 0.4)
_LEAST_WAIT_S = 0.2
_WAITS = (1, 1, 1, 2, 4)  # To drain, and then after each key. Every key must go wrong.
_REST_TIMES = 10  # As long as a trial took, before the next. The player is there to make load.


class MoveCheck:
    def __init__(self, stride: int, cell: int, memory: int) -> None:
        """`memory` is how many datagrams may overtake one."""
        self._stride, self._memory = stride, memory
        self._places = deque([(cell, 0)], memory)  # Each with the keys that had been played.
        self._keys: deque[str] = deque(maxlen=_KEYS_KEPT * memory)
        self._pressed = 0
        self._oddness = self._rest_until = self._wait_s = self._wait_until = 0.0
        self._trying_since = 0.0
        self._weights = _ON_A_GOOD_NETWORK
        self.is_trying = False  # If so, `next_key` decides what is pressed.
        self._tries, self._key, self._start = 0, "", cell
        self._reached: set[int] = set()

    def pressed(self, key: str) -> None:
        self._keys.append(key)
        self._pressed += 1

    def distrust_the_network(self) -> None:
        """From now on it takes far more odd moves to start a trial."""
        self._weights = _ON_A_BAD_NETWORK

    def moved(self, cell: int, unanswered: int, *, as_expected: bool) -> None:
        self._places.append((cell, self._pressed - unanswered))
        if as_expected and self._oddness > 0:
            self._oddness += self._weights[0]
        if self.is_trying:
            self._reached.add(cell)

    def _is_one_step_from_a_recent_place(self, cell: int) -> bool:
        """As after a display that came late, or a key that came late or twice."""
        recent = {DIRECTIONS[key.lower()] for key in list(self._keys)[-self._memory :]}
        steps = {0, *(down * self._stride + right for down, right in recent)}
        return any(cell - place in steps for place, _ in self._places)

    def object_to(self, start: int, cell: int, now: float, answer_s: float) -> bool:
        """For a move that matches no key. `answer_s` is how long an answer may take.

        False if no datagram need have been lost for it.
        """
        if not self._is_within_reach(cell):
            raise self._violation(start, cell)
        is_near = self._is_one_step_from_a_recent_place(cell)
        self._oddness = min(2 * _ODD_ENOUGH, self._oddness + self._weights[1 if is_near else 2])
        if self._oddness >= _ODD_ENOUGH and not self.is_trying and now >= self._rest_until:
            self.start_trying(now, answer_s)
        return not is_near

    def start_trying(self, now: float, answer_s: float) -> None:
        self.is_trying, self._tries, self._trying_since = True, 0, now
        self._key = self._keys[-1].lower() if self._keys else "l"
        self._wait_s = max(_LEAST_WAIT_S, 2 * answer_s)
        self._wait_until = now + self._wait_s * bool(self._keys)  # With none, nothing has to drain.

    def _is_within_reach(self, cell: int) -> bool:
        count = self._pressed - self._places[0][1] + self._memory
        keys = list(self._keys)[-count:]
        if len(keys) < min(count, self._pressed) or any(key.isupper() for key in keys):
            return True
        for axis, at in enumerate(divmod(cell, self._stride)):
            places = [divmod(place, self._stride)[axis] for place, _ in self._places]
            steps = [DIRECTIONS[key][axis] for key in keys]
            least, most = min(places) - steps.count(-1), max(places) + steps.count(1)
            if not least - _SPARE_STEPS <= at <= most + _SPARE_STEPS:
                return False
        return True

    def next_key(self, now: float, display: bytes, cell: int, may_swap: bool) -> str | None:
        """None while it waits, and once `is_trying` is over."""
        if now < self._wait_until:
            return None
        if self._tries and (len(self._reached) != 1 or cell == self._start + self._step(self._key)):
            return self._stop_trying(now)
        if may_swap and shows_another_player(display):
            return self._stop_trying(now)
        if (tries := self._tries + 1) == len(_WAITS):
            raise self._violation(self._start, cell)
        self._key = max((self._key, *DIRECTIONS), key=lambda key: self._room(display, cell, key))
        self._tries, self._start, self._reached = tries, cell, set()
        self._wait_until = now + self._wait_s * _WAITS[tries]
        return self._key

    def _stop_trying(self, now: float) -> str | None:
        self.is_trying, self._oddness = False, 0
        self._rest_until = now + _REST_TIMES * (now - self._trying_since)
        return None

    def _step(self, key: str) -> int:
        down, right = DIRECTIONS[key]
        return down * self._stride + right

    def _room(self, display: bytes, cell: int, key: str) -> int:
        """The free cells around a step. One that is too long, or backwards, needs room to show."""
        ahead, further, behind = (
            0 <= (at := cell + steps * self._step(key)) < len(display) and display[at] in b".#*"
            for steps in (1, 2, -1)
        )
        return ahead * (1 + further + behind)

    def _violation(self, start: int, cell: int) -> Violation:
        was, is_now = divmod(start, self._stride), divmod(cell, self._stride)
        return Violation(f"the player went from {was} to {is_now}, which no key asked for")
