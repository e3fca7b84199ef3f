"""The guard as a function. The tests that connect do so on loopback only."""

import socket

import pytest

from actors.competition.settings import CompetitionSettings
from protocols.limits.address_guard import AddressGuard
from protocols.transport.dialling import Forbidden, dial_guarded
from tickhall.config.settings import load_settings
from tickhall.system.errors import CommandError

SPECIAL = """
    127.0.0.1 127.255.255.254 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1
    169.254.169.254 168.63.129.16 100.64.0.1 100.127.255.255 192.0.0.192 192.0.2.1 192.88.99.1
    198.18.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 100::1 2001:db8::1 3fff::1
    ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1
    64:ff9b:1::1 2002:7f00:1:: 2001::f5ff:fffe 2600::5efe:10.0.0.1 2600::200:5efe:10.0.0.1
    localhost 127.1 2130706433
""".split()  # noqa: SIM905
PUBLIC = """
    1.2.3.4 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0
    223.255.255.255 2600::1 2a00::10.0.0.1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4
""".split()  # noqa: SIM905


def guard(networks):
    return AddressGuard(CompetitionSettings(allow_networks=networks).networks)


def test_only_public_addresses_pass_by_default():
    assert list(filter(AddressGuard().permits, SPECIAL + PUBLIC)) == PUBLIC


def test_an_allowed_range_lets_in_itself_and_no_more():
    passed = filter(guard("192.168.1.7/24, 127.0.0.1 fc00::/8").permits, SPECIAL)
    assert list(passed) == ["127.0.0.1", "192.168.1.1", "fc00::1", "::ffff:127.0.0.1"]


def test_ranges_are_a_list_or_text_and_a_wrong_one_is_named(tmp_path):
    (config := tmp_path / "t.toml").write_text('[competition]\nallow-networks = ["10.0.0.0/8"]')
    variable = "TICKHALL_COMPETITION_ALLOW_NETWORKS"
    for settings in (load_settings({}, {}, config), load_settings({}, {variable: "10.0.0.0/8,"})):
        assert list(map(str, settings.competition.networks)) == ["10.0.0.0/8"]
    with pytest.raises(CommandError, match=rf"{variable}: expected a range .* not '10\.0\.\*'"):
        load_settings({}, {variable: "10.0.*"})


async def test_each_connection_goes_to_the_address_that_was_checked(monkeypatch):
    answers = iter([["127.0.0.2", "127.0.0.1"], ["127.0.0.2"]])
    real = socket.getaddrinfo

    def rebinding(host, *arguments, flags=0, **options):
        if host == b"bot.test" and not flags & socket.AI_NUMERICHOST:
            return [(socket.AF_INET, 1, 6, "", (address, 0)) for address in next(answers)]
        return real(host, *arguments, **options, **({"flags": flags} if flags else {}))

    monkeypatch.setattr(socket, "getaddrinfo", rebinding)
    with socket.create_server(("127.0.0.1", 0)) as allowed:
        port = allowed.getsockname()[1]
        with socket.create_server(("127.0.0.2", port)) as forbidden:
            stream = await dial_guarded("bot.test", port, guard("127.0.0.1").permits)
            assert stream.socket.getpeername()[0] == "127.0.0.1"
            stream.close()
            with pytest.raises(Forbidden):
                await dial_guarded("bot.test", port, guard("127.0.0.1").permits)
            forbidden.setblocking(False)
            with pytest.raises(BlockingIOError):
                forbidden.accept()
