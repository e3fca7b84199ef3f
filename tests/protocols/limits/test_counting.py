"""The pure parts: addresses, allowances, nesting and accounts. No socket is opened."""

import json
import re
from pathlib import Path
from unittest.mock import patch

import pytest
import trio
from hypothesis import given
from hypothesis import strategies as st

from protocols.limits.gate import EXEMPT, Gate, OverLimit
from protocols.limits.nesting import nests_deeper
from protocols.limits.networks import Networks, client_behind, subscriber_of
from protocols.limits.rate_limit import RateLimit
from protocols.limits.settings import Limits
from tickhall.config.settings import load_settings
from tickhall.system.errors import CommandError

PROXIES = Networks("10.0.0.0/8, ::1")


@pytest.mark.parametrize(
    ("peer", "headers", "client"),
    [
        ("192.0.2.1:50", ["198.51.100.1"], "192.0.2.1:50"),
        ("10.0.0.1:50", [], "10.0.0.1:50"),
        ("10.0.0.1:50", [""], "10.0.0.1:50"),
        ("10.0.0.1:50", ["198.51.100.1\r"], "198.51.100.1"),
        ("[::1]:50", ["127.0.0.1, 198.51.100.1, 10.0.0.2"], "198.51.100.1"),
        ("[::ffff:10.0.0.1]:50", ["192.0.2.9", "[2001:db8::1]:80"], "[2001:db8::1]:80"),
        ("10.0.0.1", ["127.0.0.1, unknown"], "unknown"),
    ],
)
def test_the_client_is_the_nearest_hop_that_is_no_trusted_proxy(peer, headers, client):
    assert client_behind(peer, headers, PROXIES) == client


def test_one_subscriber_is_one_ipv4_address_or_one_ipv6_network():
    groups = [
        ["192.0.2.1", "192.0.2.1:80", "::ffff:192.0.2.1", "[::ffff:192.0.2.1]:80"],
        ["192.0.2.2"],
        ["2001:db8::1", "[2001:db8::ffff:2]:80"],
        ["2001:db8:0:1::1"],
        ["fe80::1%eth0", "fe80::2"],
        ["", "unknown"],
    ]
    names = [{subscriber_of(one) for one in group} for group in groups]
    assert [len(one) for one in names] == [1] * len(groups)
    assert len(set().union(*names)) == len(groups)


@given(st.lists(st.text() | st.text("0123456789abcdef.:[]%, ")))
def test_no_header_lets_a_client_hide_behind_its_proxy(forged):
    assert client_behind("10.0.0.1", [*forged, "192.0.2.1"], PROXIES) == "192.0.2.1"
    assert subscriber_of(client_behind("10.0.0.1", forged, PROXIES))


def depth(value):
    inside = value.values() if isinstance(value, dict) else value
    return 1 + max(map(depth, inside), default=0) if isinstance(value, dict | list) else 0


TRICKY = st.text('[]{}"\\a', max_size=6)
JSON = st.recursive(
    TRICKY | st.none(), lambda one: st.lists(one) | st.dictionaries(TRICKY, one), max_leaves=12
)


@given(JSON, st.integers(0, 5), st.integers(1, 40))
def test_nesting_is_measured_exactly_whatever_strings_hold(value, most, piece_bytes):
    with patch("protocols.limits.nesting._A_CALL", piece_bytes):
        assert nests_deeper(json.dumps(value).encode(), most) == (depth(value) > most)


@given(st.lists(st.tuples(st.floats(0, 2), st.integers(1, 500)), max_size=60))
def test_an_allowance_never_gives_more_than_its_rate_and_two_bursts(steps):
    now = spent = 0
    rate_limit = RateLimit(100, clock=lambda: now)
    for wait, tries in steps:
        now += wait
        at_once = sum(rate_limit.spend() for _ in range(tries))
        spent += at_once
        assert at_once <= 200
        assert spent <= 100 * now + 100.001


async def test_a_client_within_its_rate_is_never_refused(autojump_clock):
    rate_limit = RateLimit(10)
    for _ in range(100):
        assert rate_limit.spend()
        await trio.sleep(0.1)


async def test_addresses_are_forgotten_unless_they_hold_something(autojump_clock):
    gate = Gate(Limits(connections_per_address=1))
    gate.quota("192.0.2.1").connect()
    for number in range(5000):
        gate.quota(f"2001:db8:{number:x}::1").request()
        await trio.sleep(1)
    assert gate.addresses_remembered < 200
    with pytest.raises(OverLimit):
        gate.quota("192.0.2.1").connect()


async def test_a_class_of_200_fits_behind_one_address_and_loopback_is_exempt():
    gate = Gate()
    quota = gate.quota("192.0.2.1")
    for _ in range(200):
        quota.ask_for_seat()
        for _ in range(6 + 2):  # A browser's connections, and two sockets.
            quota.connect()
            quota.request()
    assert {gate.quota(one) for one in ("127.0.0.9", "::1", "::ffff:127.0.0.1")} == {EXEMPT}


def test_lists_of_networks_come_from_a_file_or_a_variable(tmp_path):
    (path := tmp_path / "a.toml").write_text('[limits]\nexempt_addresses = ["192.0.2.0/24"]')
    limits = load_settings({}, {"TICKHALL_LIMITS_TRUSTED_PROXIES": "10.0.0.0/8,::1"}, path).limits
    assert "192.0.2.7" in Networks(limits.exempt_addresses)
    assert "10.1.1.1" in Networks(limits.trusted_proxies)
    with pytest.raises(CommandError, match=r"TRUSTED_PROXIES: expected addresses .* not 'caddy'"):
        load_settings({}, {"TICKHALL_LIMITS_TRUSTED_PROXIES": "caddy"})


def test_the_table_in_the_docs_has_every_limit_and_its_default():
    page = (Path(__file__).parents[3] / "docs/limits.md").read_text()
    listed = dict(re.findall(r"^\| `(\w+)` \| (\w+) \|", page, re.MULTILINE))
    defaults = {name: getattr(Limits(), name) for name in Limits.__struct_fields__}
    assert listed == {
        name: "loopback" if isinstance(one, tuple) else str(one) for name, one in defaults.items()
    }
