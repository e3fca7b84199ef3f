"""The command that starts a client, with placeholders for what each scene chooses."""

import re
import shlex
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from tickhall.conformance.check import Check
from tickhall.conformance.process_group import CannotStart
from tickhall.conformance.terminal import ClientTerminal, open_terminal

USUAL_PATIENCE_S = 5.0
_PLACEHOLDER = re.compile(r"(?<!\$)\{(host|port|url|name)\}")
_ONLY_A_NAME = re.compile(r"(-[\w-]+=)?\{name\}")


class ClientProgram:
    """What a scene of `check-client` is given. The scene listens on `host`, and calls `start`."""

    def __init__(
        self, words: Sequence[str], host: str = "127.0.0.1", patience_s: float = USUAL_PATIENCE_S
    ) -> None:
        self._words, self.host = words, host
        self.patience_s = patience_s  # For one reaction. Starting may take three times as long.
        self.placeholders = {name for word in words for name in _PLACEHOLDER.findall(word)}
        self.fault: str | None = None  # Why the command could not be started.

    @asynccontextmanager
    async def start(
        self,
        check: Check,
        *,
        port: int,
        url: str | None = None,
        name: str | None = None,
        rows: int = 50,
        columns: int = 132,
    ) -> AsyncIterator[ClientTerminal]:
        """Runs the client until the block ends. With no `name`, that argument is left out."""
        async with AsyncExitStack() as stack:
            try:
                words = self._filled(port, url, name)
                opening = open_terminal(check, words, (rows, columns), self.patience_s)
                terminal = await stack.enter_async_context(opening)
            except CannotStart as error:
                self.fault = str(error)
                check.interrupt(self.fault)
            check.event(f"started {shlex.join(words)}")
            yield terminal

    def _filled(self, port: int, url: str | None, name: str | None) -> list[str]:
        if url is None and "url" in self.placeholders:
            raise CannotStart("this game has no {url}; use {host} and {port}")
        values = {"host": self.host, "port": str(port), "url": url or "", "name": name or ""}
        kept = (word for word in self._words if name or not _ONLY_A_NAME.fullmatch(word))
        return [_PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in kept]
