import shlex
import subprocess
import uuid

from tests.support.programs import need
from tests.support.servers import TICKHALL
from tests.support.waiting import eventually


class Terminal:
    """Runs a tickhall command in a tmux of its own, then reports on the terminal's state."""

    def __init__(self, *arguments, size=(100, 30)):
        self._tmux = [need("tmux"), "-L", f"tickhall-{uuid.uuid4().hex}", "-f", "/dev/null"]
        script = (
            f"trap : INT; before=$(stty -g); {shlex.join([*TICKHALL, *map(str, arguments)])}; "
            'code=$?; [ "$before" = "$(stty -g)" ] && echo "restored, exit $code"; sleep 60'
        )
        self._run("new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", script)

    def _run(self, *arguments):
        return subprocess.check_output([*self._tmux, *map(str, arguments)], text=True)

    @property
    def screen(self):
        return self._run("capture-pane", "-p", "-J")

    @property
    def shell_id(self):
        return int(self._run("display", "-p", "#{pane_pid}"))

    def shows(self, text):
        try:
            return eventually(lambda: text in (screen := self.screen) and screen)
        except AssertionError:
            raise AssertionError(f"no {text!r} on the screen:\n{self.screen}") from None

    def press(self, *keys):
        self._run("send-keys", *keys)

    def resize(self, columns, rows):
        self._run("resize-window", "-x", columns, "-y", rows)

    def ended(self, code):
        """The screen once the command has exited with this code and left the terminal as it was."""
        screen = self.shows(f"restored, exit {code}")
        assert self._run("display", "-p", "#{alternate_on}#{cursor_flag}") == "01\n"
        return screen

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._run("kill-session")
