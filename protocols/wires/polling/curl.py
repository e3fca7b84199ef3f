"""A poll as a shell command, with which a bot's author can send it again."""

import shlex

from protocols.wires.polling.bot_url import Facts, read_bot_url

# Anyone may read the command, so it never has the bot's own URL.
_STARTERS_URL = "http://127.0.0.1:9000/"
_STARTER = read_bot_url(_STARTERS_URL)
_SET_BY_CURL = ("Host:", "Content-Length:")
_LEFT_OUT = ("Accept:", "Expect:")  # A poll has neither, and with no value curl sends neither.


def curl_command(body: bytes, facts: Facts) -> str:
    """One line, which posts to the variable `BOT_URL`, or else to a starter bot on this machine."""
    _, *lines = _STARTER.request(b"", facts).decode().strip().split("\r\n")
    headers = [line for line in lines if not line.startswith(_SET_BY_CURL)]
    options = [word for header in (*headers, *_LEFT_OUT) for word in ("-H", header)]
    rest = shlex.join([*options, "--data-raw", body.decode()])
    return f'curl -gi "${{BOT_URL:-{_STARTERS_URL}}}" {rest}'
