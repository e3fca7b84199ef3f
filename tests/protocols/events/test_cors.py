import pytest

from tickhall.config.settings import load_settings
from tickhall.system.errors import CommandError

SITE = "https://example.org"
ALLOWED = "Access-Control-Allow-Origin"


def allowed(server, method, path, origin=SITE, **headers):
    answer = server.request(method, path, token=None, headers={"Origin": origin, **headers})
    return answer.status, answer.headers.get_all(ALLOWED)


def test_only_the_listed_sites_may_read_answers_and_errors(start_server):
    server = start_server(cors_origins="https://other.example, HTTPS://Example.org:443/")
    assert allowed(server, "GET", "/api/v1/games") == (200, [SITE])
    assert allowed(server, "POST", "/api/v1/games") == (401, [SITE])
    assert allowed(server, "GET", "/api/v1/nothing") == (404, [SITE])
    preflight = {"Access-Control-Request-Method": "POST"}
    assert allowed(server, "OPTIONS", "/api/v1/nothing", **preflight) == (204, [SITE])
    for origin in (f"{SITE}.evil.example", "http://example.org", "null"):
        assert allowed(server, "GET", "/api/v1/games", origin) == (200, None)
        assert allowed(server, "OPTIONS", "/api/v1/games", origin, **preflight)[1] is None
    assert "Origin" in server.api("GET").headers["Vary"]


def test_no_site_may_by_default(server):
    assert allowed(server, "GET", "/api/v1/games") == (200, None)


@pytest.mark.parametrize("text", ["example.org", f"{SITE}/app", "https://*.example.org", "null"])
def test_what_is_no_origin_is_named(text):
    with pytest.raises(CommandError, match=r"TICKHALL_CORS_ORIGINS: expected .* such as"):
        load_settings({}, {"TICKHALL_CORS_ORIGINS": text})


@pytest.mark.long
def test_the_node_that_is_asked_decides_for_a_relayed_answer(redis, start_server):
    other_site = "https://other.example"
    owner, asked = (start_server(store=redis.url, cors_origins=[one]) for one in (other_site, SITE))
    assert owner.node.membership.is_leader
    assert allowed(asked, "GET", "/api/v1/tournaments") == (200, [SITE])
    assert allowed(asked, "GET", "/api/v1/tournaments/none") == (404, [SITE])
    assert allowed(asked, "GET", "/api/v1/tournaments", other_site) == (200, None)
