import json
from contextlib import contextmanager, suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.support.waiting import PATIENCE_S

INVITATION = "only-for-my-friends-0123"
WRONG = "only-for-my-friends-0124"
# What each kind's client says first, and the start of an answer that only a seated one gets.
GREETINGS = {
    "dynablaster": ('{"command": "START"}', '{"objects":[{'),
    "nuggets": ("PLAY friend", "OK "),
    "hunt": (None, '{"type":"seat"'),
}


def create(server, game, **body):
    answer = server.api("POST", "", {"game": game, **body})
    assert answer.status == 201, answer.text
    return answer.json


def read(server, path, invitation=None):
    headers = {"Tickhall-Invitation": invitation} if invitation else {}
    return server.request("GET", path, token=None, headers=headers)


def listed(server, query="", **options):
    games = server.api("GET", f"?{query}", **{"token": None, **options}).json["games"]
    return [game["id"] for game in games]


@contextmanager
def opened(server, path, greeting=None):
    with connect(f"ws://{server.host}:{server.port}{path}", proxy=None, max_queue=None) as socket:
        if greeting:
            with suppress(ConnectionClosed):  # A refusal may come first.
                socket.send(greeting)
        yield socket


def hear(socket):
    """The next message, or why the socket was closed."""
    try:
        return socket.recv(PATIENCE_S)
    except ConnectionClosed as closed:
        return closed.rcvd.reason


def first_answer(server, path, greeting=None):
    with opened(server, path, greeting) as socket:
        return hear(socket)


def is_seated(kind, answer):
    return answer.startswith(GREETINGS[kind][1])


def ask_for_seat(server, kind, query):
    return first_answer(server, f"/ws/{kind}?{query}", GREETINGS[kind][0])


def next_frame(socket):
    while "terrain" in (frame := json.loads(hear(socket))):
        pass
    return frame
