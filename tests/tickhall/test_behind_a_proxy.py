"""Behind a proxy that is set up wrongly, each command names what the proxy did."""

import pytest

from tests.support.competing import command
from tests.support.proxies import Proxy
from tests.support.servers import TOKEN
from tests.support.terminal import Terminal

MOVED = (308, "https://localhost:1/401")
REDIRECT = "answered 308, a redirect to https://localhost:1/401"
NO_UPGRADE = "must pass on the Upgrade header"


def complaint(*arguments):
    error = command(*arguments).exception
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return str(error)


def load(proxy):
    return complaint("load", proxy.url, "--dynablaster=1", "--token", TOKEN)


def test_calls_to_the_api_name_a_redirect(server, tmp_path):
    (cup := tmp_path / "cup.toml").write_text('name = "Cup"')
    with Proxy(server, answers={"/": MOVED}) as proxy:
        for words in (["games"], ["watch", "0"], ["tournament", cup]):
            assert complaint(*words, "--url", proxy.url).endswith(f"{REDIRECT} (see --url)")
        assert REDIRECT in (said := load(proxy)) and "--token" not in said


def test_a_proxys_own_refusal_is_named_by_its_status(server):
    with Proxy(server, answers={"/": (403, None)}) as proxy:
        assert "answered 403" in complaint("games", "--url", proxy.url)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"upgrades": False}, NO_UPGRADE), ({"answers": {"/(ws|[?]|$)": MOVED}}, REDIRECT)],
    ids=["no upgrade", "redirect"],
)
@pytest.mark.long
def test_a_websocket_that_does_not_open_is_explained(start_server, fault, cause):
    with Proxy(None, **fault) as proxy:
        proxy.behind = server = start_server(public_url=proxy.url)
        game = server.create("arena", bots=["builtin:easy"])["id"]
        for words in (["play", "dynablaster"], ["watch", game, "--url"]):
            with Terminal(*words, proxy.url) as terminal:
                assert cause in terminal.ended(1)
        assert cause in load(proxy)


def test_a_flag_wins_over_a_variable_wherever_it_stands(server, monkeypatch):
    game = server.create("arena", bots=["builtin:easy"])["id"]
    with Proxy(server, answers={"/": MOVED}) as other:
        monkeypatch.setenv("TICKHALL_URL", other.url)
        assert game in command("games", "--url", server.url, "list").stdout
        assert game in command("games", "list", "--url", server.url).stdout
        assert game in command("games", "--url", other.url, "list", "--url", server.url).stdout
        assert REDIRECT in complaint("games", "list")
