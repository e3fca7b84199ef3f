import json

from tests.support.waiting import eventually

QUICK = {"players": 2, "fill_after_s": 600}


def queue(server, kind, method="GET", place=None, body=None, token=None):
    path = f"/api/v1/queues/{kind}" + (f"/{place['id']}" if place else "")
    return server.request(method, path, body, token=token)


def join(server, kind, token=None, **body):
    answer = queue(server, kind, "POST", body=body, token=token)
    assert answer.status == 201, answer.text
    return answer.json


def await_waiting(server, kind, count):
    eventually(lambda: queue(server, kind).json.get("waiting") == count)


def await_matches(server, *places):
    """Reads them all each time, so that none falls silent."""

    def matches():
        found = [queue(server, one["game"], place=one).json.get("match") for one in places]
        return all(found) and found

    return eventually(matches)


def game_of(bomber):
    """Waits for its first map."""
    frame = bomber.receive()
    assert len(frame["objects"]) == 143, json.dumps(frame)
    return frame["gameId"]
