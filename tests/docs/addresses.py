"""Keeps a page's commands on ports that the test owns. Nothing here sends anything."""

import re

from tests.support.ports import free_port

_GAME_PORTS = range(20_000, 20_020)
_PORT = re.compile(
    r"""((?:127\.0\.0\.1|localhost)(?::| +|["'], *)|(?i:port)(?: *= *| +)| -p )([1-9]\d{3,4})\b"""
    r"|(?<![\w.])()(8080|5050|5051|8000|9000)\b"
)
_ELSEWHERE = re.compile(
    r"[a-z]+://(?!(?:\S*@)?(?:127\.0\.0\.1|localhost):\d)[\w\[:][^\s\"']*"
    r"|\b(?!127\.0\.0\.1\b)\d+(?:\.\d+){3}[: ]\d+"
    r"|\bexample\.(?:org|com|net)\b"
    r"|\bpip\"? install\b"
)


class Ports:
    def __init__(self):
        first = free_port(len(_GAME_PORTS))
        self._free = {usual: first + index for index, usual in enumerate(_GAME_PORTS)}
        self.game_range = f"{first}-{first + len(_GAME_PORTS) - 1}"

    def __getitem__(self, usual):
        while usual not in self._free:
            if (port := free_port()) not in self._free.values():
                self._free[usual] = port
        return self._free[usual]

    def mapped(self, text, never_contacted=()):
        """The text with free ports in place of its own. It may name no other machine."""
        checked = text = re.sub(r"(?<![\d.])0\.0\.0\.0(?!/)", "127.0.0.1", text)
        for address in never_contacted:
            checked = checked.replace(address, "")
        outside = _ELSEWHERE.search(checked)
        assert not outside, f"{outside[0]} reaches outside the test"
        text = re.sub(r"\btickhall bot\b(?!.*--port)", "tickhall bot --port 8000", text)
        text = _PORT.sub(lambda one: f"{one[1] or ''}{self[int(one[2] or one[4])]}", text)
        return re.sub(r"\b20000-2\d{4}\b", self.game_range, text)
