"""A server on a small file system in memory, in a mount namespace that ends with the test."""

import os
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import pytest

from actors.storage.disk_space import RESERVE_BYTES
from tests.support.programs import need
from tests.support.servers import TICKHALL
from tests.support.waiting import PATIENCE_S, eventually

pytestmark = pytest.mark.long

SIZE_MIB = 96
# Results with replays of 30 MiB in all, as a long-running server would have.
HISTORY = """
import os, sys, trio, pathlib
from actors.storage.formats import Report, encode
from actors.storage.sqlite_store import open_store
from actors.storage.store import GameHeader, Write
async def fill():
    with open_store(pathlib.Path(sys.argv[1])) as store:
        for number in range(1, 301):
            chunks = [(at, os.urandom(2000)) for at in range(50)]
            header = GameHeader(f"g{number}", number, "arena")
            result = "finished", encode(Report(header.id, "arena", "finished", 0, []))
            await store.write([Write(header, [], chunks, result=result)])
trio.run(fill)
"""


class SmallDisk:
    def __init__(self, folder):
        folder.mkdir()
        script = f'mount -t tmpfs -o size={SIZE_MIB}m tmpfs "$0" && echo mounted && read _'
        command = [need("unshare"), "--map-root-user", "--mount", "sh", "-c", script, folder]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self._holder.stdout.readline():
            self.close()
            pytest.skip("this machine allows no mount namespace")
        self.folder, pid = folder, self._holder.pid
        self.enter = [need("nsenter"), f"-t{pid}", "-U", "-m", "--preserve-credentials", "-w"]
        self.from_outside = Path(f"/proc/{pid}/root{folder}")

    def fill(self):
        assert os.statvfs(self.from_outside).f_blocks * 512 <= SIZE_MIB << 20
        with suppress(OSError), (self.from_outside / "filler").open("ab", buffering=0) as filler:
            for _ in range(SIZE_MIB):
                filler.write(bytes(1 << 20))
        assert os.statvfs(self.from_outside).f_bavail == 0

    def close(self):
        self._holder.communicate()


@pytest.fixture
def disk(tmp_path):
    with closing(SmallDisk(tmp_path / "disk")) as disk:
        yield disk


@pytest.mark.parametrize("ending", ["kill", "terminate"])
@pytest.mark.parametrize("flags", [[], ["--workers=2"]])
def test_lowering_retention_gets_a_server_off_a_full_disk(disk, launch, flags, ending):
    subprocess.run([*disk.enter, TICKHALL[0], "-c", HISTORY, disk.folder], check=True)
    flags, command = [*flags, "--no-demo", f"--data-dir={disk.folder}"], [*disk.enter, *TICKHALL]
    settings = {"TICKHALL_ADMIN_TOKEN": "test-token"}
    server = launch(*flags, command=command, env=settings)
    game = server.create("arena", bots=["builtin"], tick_ms=20, ticks=99_999)
    eventually(lambda: (disk.from_outside / "reserve").stat().st_size == RESERVE_BYTES)
    disk.fill()
    getattr(server.process, ending)()
    server.process.communicate(timeout=PATIENCE_S)  # Its workers hold its output until they end.
    disk.fill()

    server = launch(*flags, command=command, env=settings | {"TICKHALL_KEEP_REPLAYS_MIB": "5"})
    eventually(lambda: server.api("GET", "/g240/replay").status == 410)
    for _ in range(40):
        eventually(lambda: server.api("POST", "", {"game": "arena"}).status == 201)
    assert server.api("DELETE", f"/{game['id']}").json["state"] == "finished"
    assert not server.events("old replays cannot be removed")
    server.process.terminate()
    assert server.process.wait(PATIENCE_S) == 0


def test_a_full_disk_with_no_reserve_is_named(disk):
    (disk.from_outside / "admin-token").write_text("token\n")
    disk.fill()
    flags = "--port=0", "--udp-port=0", f"--data-dir={disk.folder}"
    command = [*disk.enter, *TICKHALL, "serve", *flags]
    failed = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert failed.stderr.endswith("the disk is full; free 8 MiB of it to start\n")
