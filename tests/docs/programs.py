"""One running command of a page, with all that it prints and all that it starts."""

import os
import signal
import subprocess
import termios
import threading
import time
from contextlib import suppress

import psutil

from tests.support.waiting import eventually

_PATIENCE_S = 90


class Program:
    def __init__(self, command, folder, environment, *, in_terminal=False):
        self.command, self._printed = command, bytearray()
        ours, theirs = os.openpty() if in_terminal else os.pipe()
        if in_terminal:
            termios.tcsetwinsize(theirs, (40, 120))
        self._process = subprocess.Popen(
            ["bash", "-e", "-o", "pipefail", "-c", command],
            cwd=folder,
            env=environment,
            stdin=theirs if in_terminal else subprocess.DEVNULL,
            stdout=theirs,
            stderr=theirs,
            start_new_session=True,
        )
        os.close(theirs)
        self._reader = threading.Thread(target=self._read, args=[ours], daemon=True)
        self._reader.start()

    def _read(self, descriptor):
        with suppress(OSError):  # A terminal ends with an error.
            while data := os.read(descriptor, 65536):
                self._printed += data
        os.close(descriptor)

    @property
    def printed(self):
        return self._printed.decode(errors="replace")

    @property
    def has_exited(self):
        return self._process.poll() is not None

    def _family(self):
        if self.has_exited:
            return []
        with suppress(psutil.Error):
            return [first := psutil.Process(self._process.pid), *first.children(recursive=True)]
        return []

    def _is_idle(self):
        """A program that is still loading is always ready to run, however busy the machine."""
        with suppress(psutil.Error):
            for _ in range(10):
                if any(one.status() != psutil.STATUS_SLEEPING for one in self._family()):
                    return False
                time.sleep(0.01)
            return True
        return False

    def wait_until_started(self, banner=None):
        """Until it prints the banner, or else until it prints anything or waits for something."""
        if banner:
            eventually(lambda: self.has_exited or banner in self.printed, _PATIENCE_S)
        else:
            eventually(lambda: self.has_exited or self.printed or self._is_idle(), _PATIENCE_S)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
        self.check()

    def wait(self):
        code = self._process.wait(_PATIENCE_S)
        self._reader.join(1)
        return code

    def check(self):
        if code := self._process.poll():
            self._reader.join(1)
            raise AssertionError(f"`{self.command}` exited with {code}:\n{self.printed}")

    def stop(self):
        if family := self._family():
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGTERM)
        deadline = time.monotonic() + 10
        for one in family:
            with suppress(psutil.Error):
                while one.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                    time.sleep(0.02)
                one.kill()
        self._process.wait()
