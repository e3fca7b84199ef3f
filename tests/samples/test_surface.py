"""A program written against a release keeps working."""

import json
import socket
import subprocess
import sys

import pytest
from websockets.sync.client import connect

from tests.samples import surface
from tests.support.waiting import PATIENCE_S
from tickhall.config.settings import load_settings

PINNED = json.loads((surface.RELEASED / "surface.json").read_text())


def is_required(parameter):
    return parameter.get("required", False)


def lost(released, present, place=""):
    """The places where `present` does not hold all that `released` did."""
    if isinstance(released, dict) and isinstance(present, dict):
        return [
            one
            for key, value in released.items()
            for one in lost(value, present.get(key, ...), f"{place}/{key}")
        ]
    if place.endswith(("/enum", "/oneOf")) and isinstance(present, list):
        return [f"{place}/{one}" for one in released if one not in present]
    if place.endswith("/parameters") and isinstance(present, list):
        added = [one for one in present if one not in released]
        missing = [one for one in released if one not in present]
        return [f"{place}/{one['name']}" for one in (*missing, *filter(is_required, added))]
    return [] if released == present else [place]


def as_json(value):
    return json.loads(json.dumps(value))


def test_only_additions_pass_the_comparison():
    released = {"a": {"b": 1, "enum": [1, 2]}, "c": None}
    assert lost(released, {"a": {"b": 1, "enum": [3, 2, 1], "new": 0}, "c": None}) == []
    assert lost(released, {"a": {"b": 2, "enum": [1]}}) == ["/a/b", "/a/enum/2", "/c"]
    old, optional, required = {"name": "o"}, {"name": "n"}, {"name": "r", "required": True}
    assert lost([old], [optional, old], "/parameters") == []
    assert lost([old], [required], "/parameters") == ["/parameters/o", "/parameters/r"]


@pytest.mark.parametrize("part", ["commands", "settings", "python", "replay_output"])
def test_the_command_and_the_library_keep_what_was_released(part):
    assert lost(PINNED[part], as_json(getattr(surface, part)())) == []


@pytest.mark.parametrize("part", ["api", "metrics"])
def test_a_server_keeps_what_was_released(server, part):
    assert lost(PINNED[part], as_json(getattr(surface, part)(server))) == []


def test_every_released_setting_is_read_from_the_file_and_from_a_variable(tmp_path):
    tables = {"": {}} | {k: v for k, v in PINNED["settings"].items() if isinstance(v, dict)}
    tables[""] = {k: v for k, v in PINNED["settings"].items() if k not in tables}
    lines, variables = [], {}
    for table, values in tables.items():
        lines += [f"[{table}]"] if table else []
        for name, value in values.items():
            if value is not None and name != "data_dir":
                lines.append(f"{name} = {json.dumps(value)}")
                if not isinstance(value, list):
                    variable = "_".join(filter(None, ["tickhall", table, name])).upper()
                    variables[variable] = value if isinstance(value, str) else json.dumps(value)
    (file := tmp_path / "all.toml").write_text("\n".join(lines))
    assert len(variables) > 70
    assert load_settings({}, {}, file) == load_settings({}, variables)


@pytest.mark.parametrize(
    ("path", "opening", "answer"),
    [
        ("/", '{"command": "START"}', '{"objects":[{"point":{"x":0,"y":0}'),
        ("/ws/dynablaster", '{"command": "START"}', '{"objects":[{"point":{"x":0,"y":0}'),
        ("/websocket/bomberman", '{"command": "START"}', '{"objects":[{"point":{"x":0,"y":0}'),
        ("/ws/nuggets", "PLAY Ada", "OK A"),
    ],
)
def test_every_released_socket_answers(server, path, opening, answer):
    with connect(f"ws://{server.host}:{server.port}{path}", proxy=None) as client:
        client.send(opening)
        assert client.recv(PATIENCE_S).startswith(answer)


def test_a_released_supervisor_can_start_a_worker(tmp_path):
    """On SIGHUP, a supervisor that still runs the released code starts workers of this code."""
    ours, theirs = socket.socketpair()
    with (
        ours,
        theirs,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(type=socket.SOCK_DGRAM) as cs50,
    ):
        udp.bind(("127.0.0.1", 0))
        cs50.bind(("127.0.0.1", 0))
        descriptors = [one.fileno() for one in (tcp, udp, cs50)]
        settings = {"data_dir": str(tmp_path), "workers": 1, "nuggets": {"gold_pieces": 77}}
        post = {"number": 1, "family": "f", "descriptors": descriptors, "deaths": 0}
        orders = {"settings": settings, "admin_token": "t", "post": post}
        post["chute"] = str(tmp_path / "1")
        command = [sys.executable, "-P", "-m", "tickhall.worker", str(theirs.fileno())]
        with subprocess.Popen(command, pass_fds=[theirs.fileno(), *descriptors]) as worker:
            theirs.close()
            try:
                ours.settimeout(PATIENCE_S)
                ours.sendall(json.dumps(orders).encode() + b"\n")
                assert ours.recv(6) == b"ready\n"
                with socket.socket(type=socket.SOCK_DGRAM) as player:
                    player.settimeout(PATIENCE_S)
                    player.sendto(b"PLAY Ada", udp.getsockname())
                    assert [player.recv(9999) for _ in range(3)][2] == b"GOLD 0 0 77"
            finally:
                ours.shutdown(socket.SHUT_WR)
        assert worker.returncode == 0
