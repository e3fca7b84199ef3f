"""Requests made up from the OpenAPI description, valid or not, get no 5xx and a described reply."""

import errno
import socket

import pytest
import schemathesis
import trio
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from tests.support.servers import TOKEN

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
DRAIN = "/api/v1/drain"  # It goes last, since a draining server rightly answers 503.
ENDLESS = "/api/v1/events"


@pytest.fixture
def offline_server(start_server, monkeypatch):
    """Made-up bots have made-up URLs, so this server can look up no name and call nobody."""

    def resolve_only_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return resolve(host, *arguments, **options)

    async def refuse(*_, **__):
        raise OSError(errno.ECONNREFUSED, "Connection refused")

    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", resolve_only_loopback)
    monkeypatch.setattr(trio, "open_tcp_stream", refuse)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = start_server(rate_limits=False, limits={"overload_lateness_ms": 10**6})
    yield server
    server.stop()  # While it is still offline.


def things_that_exist(server):
    """A made-up id gets no further than 404."""

    def post(path, **body):
        answer = server.request("POST", f"/api/v1/{path}", body)
        assert answer.status == 201, answer.text
        return answer.json.get("bot", answer.json)["id"]

    ended = server.create("arena", bots=["builtin"] * 2, ticks=3, pace="fast")
    server.wait_for(ended, "finished")
    live = [
        server.create("arena", bots=["builtin"]),
        *map(server.create, ("dynablaster", "nuggets")),
    ]
    bots = [post("bots", name=name, url="http://bot.invalid/") for name in ("ada", "bob")]
    hook = server.request("POST", "/api/v1/webhooks", {"url": "http://hook.invalid/"}).json
    return {
        "game_id": [game["id"] for game in (ended, *live)],
        "player_id": ["A", "B"],
        "game": ["arena"],
        "bot_id": bots,
        "webhook_id": [hook["webhook"]["id"]],
        "node_id": [server.node.membership.id],
        "tournament_id": [post("tournaments", name="cup")],
    }


def try_out(operation, real, examples):
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

    @settings(max_examples=examples, phases=[Phase.generate])
    @given(st.one_of(modes), st.randoms(use_true_random=False))
    def call(case, chance):
        for name in sorted(real.keys() & (case.path_parameters or {}).keys()):
            if chance.random() < 0.8:
                case.path_parameters[name] = chance.choice(real[name])
        case.call_and_validate(headers={"Authorization": f"Bearer {TOKEN}"}, checks=CHECKS)

    call()


@pytest.mark.long
def test_every_operation(offline_server):
    schema = schemathesis.openapi.from_url(f"{offline_server.url}/api/v1/openapi.json")
    real = things_that_exist(offline_server)
    operations = [one.ok() for one in schema.get_all_operations() if one.ok().path != ENDLESS]
    assert {DRAIN, "/api/v1/games", "/api/v1/tournaments"} <= {one.path for one in operations}
    for operation in sorted(
        operations, key=lambda one: (one.path == DRAIN, one.method == "delete")
    ):
        with_queues = {"game": ["nuggets"]} if "/queues/" in operation.path else {}
        try_out(operation, real | with_queues, examples=30)
    assert offline_server.metric("tickhall_errors_total") == 0
