import pytest
from playwright.sync_api import expect

from tests.protocols.console.visitor import OUTAGES
from tests.support.proxies import Proxy


def test_a_prefix_works_without_its_last_slash(server, visit):
    game = server.create("arena", bots=["builtin:easy"])["id"]
    with Proxy(server, prefix="/hall") as proxy:
        visitor = visit(server, expects=OUTAGES)
        visitor.page.goto(f"{proxy.url}/hall?a=1#/watch/{game}")
        expect(visitor.scores).to_have_count(1)
        assert visitor.page.url == f"{proxy.url}/hall/?a=1#/watch/{game}"


def test_a_proxy_that_drops_upgrades_is_named(server, visit):
    game = server.create("arena", bots=["builtin:easy"])["id"]
    with Proxy(server, upgrades=False) as proxy:
        for address in (f"watch/{game}", "play/dynablaster"):
            visit(proxy, address, name="Ada", expects=OUTAGES).sees("pass on the Upgrade header")


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"/console/games": (302, "/login"), "/login": (200, None)}, "console/games to {}/login"),
        ({"/console/games": (308, "http://localhost:1/")}, "console/games to another site"),
        ({"/console/games": (403, None)}, "a proxy answers 403"),
        ({"/ws/": (302, "/login"), "/login": (200, None)}, "ws/dynablaster to {}/login"),
    ],
    ids=["login", "elsewhere", "refusal", "socket"],
)
def test_a_proxys_own_answer_is_named(server, visit, answers, cause):
    with Proxy(server, answers=answers) as proxy:
        expected = f"{OUTAGES}|.*Content Security Policy"
        visit(proxy, "play/dynablaster", name="Ada", expects=expected).sees(cause.format(proxy.url))
