"""Real Redis servers on loopback: alone, as a cluster, or with Sentinels."""

import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress

from actors.storage.redis.keys import SHARD_PREFIXES, shard_of
from tests.support.ports import free_port
from tests.support.programs import need
from tests.support.waiting import eventually

SLOTS = 16384


def shard_key(game_id, name):
    return SHARD_PREFIXES[shard_of(game_id)] + name


class RedisServer:
    def __init__(self, folder, *options, config=(), program="redis-server"):
        self._program = need(program)
        self.port, self._folder, self._options = free_port(), folder, options
        self._config = config
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        flags = f"--bind 127.0.0.1 --port {self.port} --appendonly yes --dir {self._folder}"
        command = [self._program, *self._config, *flags.split(), "--save", "", *self._options]
        self.process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        eventually(self._answers)

    def _answers(self):
        try:
            return self.say("PING").startswith(("+PONG", "-NOAUTH"))
        except OSError:
            return False

    def say(self, command):
        """The answer, as it comes over the wire."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=10) as sock:
            sock.sendall(command.encode() + b"\r\n")
            with sock.makefile("rb") as lines:
                return _read_answer(lines).decode(errors="replace")

    def info(self, section):
        def ask():
            # A Sentinel cuts off all clients as it promotes a replica, by a reset or a plain close.
            with suppress(ConnectionResetError, BrokenPipeError):
                return self.say(f"INFO {section}")

        lines = eventually(ask).splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    @property
    def is_primary(self):
        return self.process.poll() is None and self.info("replication")["role"] == "master"

    def wait_until_in_step(self):
        """For a replica. A primary sends nothing more until the replica has answered it once."""
        eventually(lambda: self.info("replication").get("master_link_status") == "up")
        offset = self.info("replication")["master_repl_offset"]
        self.primary.say("SCRIPT FLUSH")
        eventually(lambda: self.info("replication")["master_repl_offset"] != offset)

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def ahead_of_its_replica(self):
        """The primary is killed after the block, and its replica has nothing of what it did."""
        self.replica.process.send_signal(signal.SIGSTOP)
        try:
            self.say("CLIENT KILL TYPE replica")
            yield
            self.kill()
        finally:
            self.replica.process.send_signal(signal.SIGCONT)


def _read_answer(lines):
    answer = lines.readline()
    if answer[:1] == b"*":
        return answer + b"".join(_read_answer(lines) for _ in range(int(answer[1:])))
    if answer[:1] == b"$" and int(answer[1:]) >= 0:
        return answer + lines.read(int(answer[1:]) + 2)
    return answer


class _Group(ExitStack):
    """Its servers are killed at the end of the block."""

    def __init__(self, folder, program="redis-server"):
        super().__init__()
        self._folder, self._program, self.servers = folder, program, []

    def __enter__(self):
        try:
            self._set_up()
        except BaseException:
            self.close()
            raise
        return self

    def _start(self, *options, config=None):
        (folder := self._folder / f"redis-{len(self.servers)}").mkdir()
        files = []
        if config is not None:
            (file := folder / "sentinel.conf").write_text(config)
            files = [file, "--sentinel"]
        options = "--repl-diskless-sync-delay", 0, *options
        server = RedisServer(folder, *options, config=files, program=self._program)
        self.callback(server.kill)
        self.servers.append(server)
        return server


class RedisCluster(_Group):
    """Three primaries with even shares of the slots. The URL names the first."""

    def __init__(self, folder, *options, replicas=False, program="redis-server"):
        super().__init__(folder, program)
        self._options, self._has_replicas = options, replicas

    def _set_up(self):
        primaries = [self._start_node() for _ in range(3)]
        self.url = primaries[0].url
        for index, node in enumerate(primaries):
            node.say(f"CLUSTER SET-CONFIG-EPOCH {index + 1}")
            node.say(f"CLUSTER ADDSLOTSRANGE {index * SLOTS // 3} {(index + 1) * SLOTS // 3 - 1}")
        replicas = [self._start_node() for _ in primaries] if self._has_replicas else []
        self._meet()
        for replica, primary in zip(replicas, primaries, strict=False):
            replica.primary, primary.replica = primary, replica
            assert replica.say(f"CLUSTER REPLICATE {primary.id}") == "+OK\r\n"
        for replica in replicas:
            replica.wait_until_in_step()
        for node in self.servers:
            eventually(lambda node=node: node.say("CLUSTER NODES").count("slave") == len(replicas))
            eventually(lambda node=node: "cluster_state:ok" in node.say("CLUSTER INFO"))

    def _start_node(self):
        options = "--cluster-enabled", "yes", "--cluster-node-timeout", 2000, *self._options
        node = self._start(*options, "--cluster-port", bus := free_port())
        node.bus, node.id = bus, node.say("CLUSTER MYID").split()[1]
        return node

    def _meet(self):
        for index, node in enumerate(self.servers):
            for other in self.servers[:index]:
                node.say(f"CLUSTER MEET 127.0.0.1 {other.port} {other.bus}")
        for node in self.servers:
            eventually(
                lambda node=node: all(one.id in node.say("CLUSTER NODES") for one in self.servers)
            )

    def add_primary(self):
        """With no slots."""
        node = self._start_node()
        self._meet()
        eventually(lambda: "cluster_state:ok" in node.say("CLUSTER INFO"))
        return node

    @property
    def primaries(self):
        return [node for node in self.servers if node.is_primary]

    def primary_of(self, key):
        (owner,) = (node for node in self.primaries if node.say(f"EXISTS {key}")[0] == ":")
        return owner

    def begin_to_move(self, key, target):
        """Opens the key's slot on both sides, and returns what finishes the move."""
        source = self.primary_of(key)
        slot = int(source.say(f"CLUSTER KEYSLOT {key}")[1:])
        assert target.say(f"CLUSTER SETSLOT {slot} IMPORTING {source.id}") == "+OK\r\n"
        assert source.say(f"CLUSTER SETSLOT {slot} MIGRATING {target.id}") == "+OK\r\n"

        def finish():
            while keys := source.say(f"CLUSTER GETKEYSINSLOT {slot} 10").splitlines()[2::2]:
                quoted = " ".join(f'"{one}"' for one in keys)
                moved = source.say(f'MIGRATE 127.0.0.1 {target.port} "" 0 5000 KEYS {quoted}')
                assert moved[0] == "+", moved
            for node in dict.fromkeys([target, source, *self.primaries]):
                assert node.say(f"CLUSTER SETSLOT {slot} NODE {target.id}") == "+OK\r\n"

        return finish


class WatchedRedis(_Group):
    """A primary named `games`, its replica and three Sentinels. The URL names a Sentinel."""

    def _set_up(self):
        self.primary = self._start()
        self.replica = self._start("--replicaof", "127.0.0.1", self.primary.port)
        self.replica.primary, self.primary.replica = self.primary, self.replica
        self.replica.wait_until_in_step()
        config = (
            f"sentinel monitor games 127.0.0.1 {self.primary.port} 2\n"
            "sentinel down-after-milliseconds games 2000\n"
            "sentinel failover-timeout games 3000\n"
        )
        self.sentinels = [self._start("--appendonly", "no", config=config) for _ in range(3)]
        self.url = self.sentinels[0].url
        for one in self.sentinels:
            eventually(lambda one=one: one.say("SENTINEL SENTINELS games").startswith("*2"))
            eventually(
                lambda one=one: "link-status\r\n$2\r\nok" in one.say("SENTINEL REPLICAS games")
            )
