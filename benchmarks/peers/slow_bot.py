"""A plug-in whose built-in bot computes for a third of a second on every move."""

import time
from dataclasses import replace

from tests.plugins import hunt


class SlowSeeker(hunt.Seeker):
    def decide(self, view: hunt.HuntView) -> list[object]:
        until = time.thread_time() + 0.3
        while time.thread_time() < until:
            sum(range(100))
        return super().decide(view)


plugin = replace(hunt.on_clock, bots={"builtin": SlowSeeker})
