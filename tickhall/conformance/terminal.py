"""A client's process in a pseudo-terminal: its keys, its screen and how it ended."""

import os
import signal
import subprocess
import termios
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress

import trio

from tickhall.conformance.check import Check
from tickhall.conformance.process_group import end_group, start_group
from tickhall.conformance.screen import ClientScreen

KEYS = {
    "up": "\x1b[A",
    "down": "\x1b[B",
    "right": "\x1b[C",
    "left": "\x1b[D",
    "space": " ",
    "enter": "\r",
    "escape": "\x1b",
    "tab": "\t",
}
_POLL_S, _LONGEST_POLL_S = 0.02, 0.1
_READ_BYTES = 1024  # Little, so that a client that floods its terminal holds up no other scene.
_LAST_READS = 128  # More than a terminal or a pipe holds.
_KEPT_ERROR_BYTES = 20_000
_FAULTS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
_UNCAUGHT = ("Traceback (most recent call last)", "Exception in thread", "panicked at", "Sanitizer")


async def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Time for which the checker itself is held up counts only in part against the client."""
    while not condition():
        if seconds <= 0:
            return False
        began = trio.current_time()
        await trio.sleep(_POLL_S)
        slept_s = trio.current_time() - began
        seconds -= min(slept_s, max(_LONGEST_POLL_S, slept_s / 4))
    return True


class ClientTerminal:
    """One run of a client. Its standard error is kept apart, so that a log spoils no picture."""

    def __init__(self, check: Check, master: int, size: tuple[int, int], patience_s: float) -> None:
        self._check, self._master, self._patience_s = check, master, patience_s
        self._screen = ClientScreen(*size, self._type)
        self._errors = b""
        self.exit_code: int | None = None  # Minus the signal's number, if one ended it.

    def press(self, key: str) -> None:
        """A character, or one of up, down, left, right, space, enter, escape and tab."""
        if self.exit_code is None:
            self._check.event(f"pressed {key}")
            self._type(KEYS.get(key, key))

    def resize(self, rows: int, columns: int) -> None:
        self._check.event(f"the window became {rows} rows by {columns} columns")
        self._screen.resize(rows, columns)
        termios.tcsetwinsize(self._master, (rows, columns))

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        """Whether it comes to hold, before the client exits or the time or our patience ends."""
        limit_s = self._patience_s if seconds is None else seconds
        await wait_until(lambda: self.exit_code is not None or condition(), limit_s)
        return bool(condition())

    @property
    def screen(self) -> list[str]:
        """Every row, at full width."""
        return self._screen.rows

    @property
    def looks(self) -> list[str]:
        """Like `screen`, with a made-up sign for each pairing of a character and its colours."""
        return self._screen.looks

    @property
    def printed(self) -> str:
        """The latest text that it wrote to its terminal, even if that is no longer shown."""
        return self._screen.printed

    @property
    def errors(self) -> str:
        """The end of its standard error."""
        return self._errors.decode(errors="replace")

    @property
    def reads_lines(self) -> bool:
        """Whether the terminal holds keys back until Enter, as it does at first."""
        with suppress(termios.error):
            return bool(termios.tcgetattr(self._master)[3] & termios.ICANON)
        return True

    @property
    def has_crashed(self) -> bool:
        if not self.exit_code:
            return False
        by_signal = self.exit_code < 0 or self.exit_code - 128 in _FAULTS
        return by_signal or any(sign in self.printed + self.errors for sign in _UNCAUGHT)

    @property
    def state(self) -> str:
        """Words to follow "the client", such as "was ended by SIGSEGV"."""
        if (code := self.exit_code) is None:
            return "is still running"
        if code < 0:
            return f"was ended by {_signal_name(-code)}"
        if code - 128 in _FAULTS:
            return f"exited with code {code}, which a shell gives for {_signal_name(code - 128)}"
        return f"exited with code {code}" + " after an uncaught error" * self.has_crashed

    @property
    def last_screen(self) -> str:
        """For a finding: what is shown, and the end of its standard error."""
        rows = "\n".join(row.rstrip() for row in self.screen).strip("\n").split("\n")[:36]
        lines = rows if any(rows) else ["(an empty screen)"]
        if errors := self.errors.strip():
            lines += ["(standard error:)", *(one[:200] for one in errors.split("\n")[-10:])]
        return "\n".join(lines) + "\n"

    def _type(self, text: str) -> None:
        with suppress(OSError):  # It has gone, or reads nothing.
            os.write(self._master, text.encode())

    def _keep_errors(self, data: bytes) -> None:
        self._errors = (self._errors + data)[-_KEPT_ERROR_BYTES:]

    async def _follow(self, process: subprocess.Popen[bytes], errors: int) -> None:
        readers = {self._master: self._screen.feed, errors: self._keep_errors}
        async with trio.open_nursery() as nursery:
            for descriptor, take in readers.items():
                nursery.start_soon(_keep_reading, descriptor, take)
            await wait_until(lambda: process.poll() is not None, float("inf"))
            nursery.cancel_scope.cancel()
        for descriptor, take in readers.items():
            for _ in range(_LAST_READS):
                if not (data := _read(descriptor)):
                    break
                take(data)
                await trio.lowlevel.checkpoint()
        self.exit_code = process.returncode
        self._check.event(f"the client {self.state}")


@asynccontextmanager
async def open_terminal(
    check: Check, words: Sequence[str], size: tuple[int, int], patience_s: float
) -> AsyncIterator[ClientTerminal]:
    """`size` is rows and columns. Leaving the block ends the client's whole process group."""
    with ExitStack() as stack:
        master, slave, errors, errors_end = descriptors = (*os.openpty(), *os.pipe())
        for descriptor in descriptors:
            stack.callback(os.close, descriptor)
        os.set_blocking(master, False)
        os.set_blocking(errors, False)
        termios.tcsetwinsize(slave, size)
        stack.callback(end_group, process := start_group(words, slave, errors_end))
        terminal = ClientTerminal(check, master, size, patience_s)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(terminal._follow, process, errors)
            yield terminal
            nursery.cancel_scope.cancel()


def _read(descriptor: int) -> bytes | None:
    """None if nothing waits, and empty at the end."""
    try:
        return os.read(descriptor, _READ_BYTES)
    except BlockingIOError:
        return None
    except OSError:
        return b""


async def _keep_reading(descriptor: int, take: Callable[[bytes], None]) -> None:
    while (data := _read(descriptor)) != b"":
        if data:
            take(data)
        await trio.lowlevel.wait_readable(descriptor)


def _signal_name(number: int) -> str:
    return signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"
