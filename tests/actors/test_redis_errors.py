"""A Redis that cannot be used is one line that names the cause, and shows no secret."""

import math
import socket
import threading
from contextlib import ExitStack, suppress

import pytest
import trustme

from actors.storage.redis import link as redis_link
from actors.storage.redis.store import open_redis_store
from actors.storage.store import StoreError
from tests.support.ports import free_port
from tests.support.redis import RedisServer
from tests.support.waiting import eventually

SECRET, PASSWORD = "the-node-secret", "hush"


@pytest.fixture
def start_redis(tmp_path):
    with ExitStack() as stack:

        def start(*options, **more):
            server = RedisServer(tmp_path, *map(str, options), **more)
            stack.callback(server.kill)
            return server

        yield start


@pytest.fixture
def start_tls(start_redis, tmp_path):
    """Returns the port. The certificate is for `localhost`, and the CA is in `ca.pem`."""
    (authority := trustme.CA()).cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    issued = authority.issue_cert("localhost").private_key_and_cert_chain_pem
    issued.write_to_path(pem := tmp_path / "cert.pem")

    def start(*options, clients="no"):
        files = "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-ca-cert-file", ca
        tls = "--tls-port", (port := free_port()), *files, "--tls-auth-clients", clients
        start.server = start_redis(*tls, *options)
        return port

    return start


async def claim(url):
    async with open_redis_store(url) as store:
        try:
            return await store.node_registry.claim("secret", SECRET, math.inf)
        except StoreError as error:
            line = str(error)
    assert not any(hidden in line for hidden in (SECRET, PASSWORD, "\n"))
    return line


async def test_tls_checks_the_hosts_name_and_the_issuer(start_tls, tmp_path):
    port, trusting = start_tls(), f"0?ssl_ca_certs={tmp_path}/ca.pem"
    assert await claim(f"rediss://localhost:{port}/{trusting}") == SECRET
    misnamed = f"rediss://127.0.0.1:{port}/{trusting}"
    assert "certificate is not valid for '127.0.0.1'" in await claim(misnamed)
    assert "see ssl_ca_certs" in await claim(f"rediss://localhost:{port}/0")
    assert await claim(f"{misnamed}&ssl_check_hostname=false") == SECRET
    assert await claim(f"rediss://127.0.0.1:{port}/0?ssl_cert_reqs=none") == SECRET


async def test_a_client_certificate_is_asked_for_and_used(start_tls, tmp_path):
    url = f"rediss://localhost:{start_tls(clients='yes')}/0?ssl_ca_certs={tmp_path}/ca.pem"
    assert "certificate required); see ssl_certfile" in await claim(url)
    pem = tmp_path / "cert.pem"
    assert await claim(f"{url}&ssl_certfile={pem}&ssl_keyfile={pem}") == SECRET


async def test_a_file_for_tls_that_is_missing_is_named(tmp_path):
    with pytest.raises(StoreError, match="ssl_ca_certs: No such file"):
        await claim(f"rediss://127.0.0.1:{free_port()}/0?ssl_ca_certs={tmp_path}/none.pem")


async def test_a_plain_url_for_a_tls_port(start_tls):
    assert "takes only TLS" in await claim(f"redis://:{PASSWORD}@127.0.0.1:{start_tls()}/0")


async def test_a_tls_url_for_a_plain_port(redis, monkeypatch):
    monkeypatch.setattr(redis_link, "_ANSWER_WITHIN_S", 0.3)
    assert "does not speak TLS" in await claim(redis.url.replace("redis://", "rediss://"))


@pytest.fixture
def start_sentinel(start_redis, tmp_path):
    def start(*lines):
        (config := tmp_path / "sentinel.conf").write_text("\n".join(lines))
        return start_redis("--appendonly", "no", config=[config, "--sentinel"])

    return start


@pytest.mark.parametrize("database", "01")
async def test_a_sentinel_with_no_primary(start_sentinel, database):
    assert "watches no primary" in await claim(start_sentinel().url[:-1] + database)


async def test_a_sentinel_with_two_primaries_and_a_password_of_its_own(start_redis, start_sentinel):
    primary = start_redis("--requirepass", PASSWORD)
    sentinel = start_sentinel(
        "requirepass other",
        f"sentinel monitor games 127.0.0.1 {primary.port} 1",
        f"sentinel monitor shop 127.0.0.1 {free_port()} 1",
    )
    url = f"redis://:{PASSWORD}@127.0.0.1:{sentinel.port}/1"
    assert "password" in await claim(url)
    url += "?sentinel_password=other"
    assert "set sentinel_primary in the URL to games or shop" in await claim(url)
    assert await claim(f"{url}&sentinel_primary=games") == SECRET


async def test_a_fallback_is_asked_when_the_first_server_is_down(redis, start_sentinel):
    sentinel = start_sentinel(f"sentinel monitor games 127.0.0.1 {redis.port} 1")
    down = f"redis://127.0.0.1:{free_port()}/0?fallback="
    assert await claim(f"{down}127.0.0.1:{free_port()},127.0.0.1:{sentinel.port}") == SECRET
    assert "take fallback out" in await claim(f"{redis.url}?fallback=127.0.0.1:{free_port()}")
    with pytest.raises(StoreError, match="fallback must be HOST:PORT"):
        await claim(f"{down}127.0.0.1")


async def test_a_replica(start_redis):
    replica = start_redis("--replicaof", "127.0.0.1", free_port())
    assert "is a replica" in await claim(replica.url)


async def test_a_redis_cluster_that_cannot_be_used(start_redis):
    node = start_redis("--cluster-enabled", "yes", "--cluster-port", free_port())
    assert "has no slots assigned yet" in await claim(node.url)
    assert "end the URL with /0" in await claim(node.url[:-1] + "1")


@pytest.mark.long
async def test_a_redis_cluster_with_tls_and_a_password(start_tls, tmp_path):
    options = "--cluster-enabled yes --tls-cluster yes --cluster-preferred-endpoint-type hostname"
    names = "--cluster-announce-hostname", "localhost", "--cluster-port", free_port()
    port = start_tls(*options.split(), *names)
    node = start_tls.server
    node.say("CLUSTER ADDSLOTSRANGE 0 16383")
    eventually(lambda: "cluster_state:ok" in node.say("CLUSTER INFO"))
    node.say(f"CONFIG SET requirepass {PASSWORD}")
    place = f"localhost:{port}/0?ssl_ca_certs={tmp_path}/ca.pem"
    assert "password" in await claim(f"rediss://:wrong@{place}")
    assert await claim(f"rediss://:{PASSWORD}@{place}") == SECRET


async def test_a_closed_port():
    assert "Connection refused" in await claim(f"redis://127.0.0.1:{free_port()}/0")


@pytest.mark.parametrize(("command", "cause"), [("HELLO", "older than"), ("EVALSHA", "'EVALSHA'")])
async def test_an_unknown_command_is_not_echoed(start_redis, command, cause):
    redis = start_redis("--requirepass", PASSWORD, "--rename-command", command, "")
    assert cause in await claim(redis.url.replace("//", f"//:{PASSWORD}@"))


async def test_a_redis_6():
    """It is a stand-in, since few machines have one to run."""
    facts = b"+version\r\n+6.2.6\r\n+proto\r\n:3\r\n+id\r\n:1\r\n+mode\r\n+standalone\r\n"
    refusal = b"-ERR Error compiling script (new function): unexpected symbol near '#'\r\n"

    def answer(client):
        with client, suppress(OSError):
            while request := client.recv(1 << 16):
                client.sendall(b"%4\r\n" + facts if b"HELLO" in request else refusal)

    def accept(listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=answer, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(5)
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        line = await claim(f"redis://127.0.0.1:{listener.getsockname()[1]}/0")
    assert line.endswith("is version 6.2.6: Tickhall needs Redis 7 or later, or Valkey")
