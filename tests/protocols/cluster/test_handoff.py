import socket
import subprocess
import time

import pytest

from protocols.cluster.handoff import hand_off, open_handoff
from protocols.transport.stream import LeanStream
from tests.support.programs import need


@pytest.fixture
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("t") / "workers" / "1"  # Short, as a socket's must be.


def test_systemd_cleans_the_folder_only_once_it_is_out_of_use(path, tmp_path):
    (rule := tmp_path / "clean.conf").write_text(f"e {path.parent.parent} - - - 1ms\n")
    clean = [need("systemd-tmpfiles"), "--clean", rule]
    with open_handoff(path):
        (left := path.with_name("left")).touch()
        time.sleep(0.05)
        subprocess.run(clean, check=True)
        assert (path.is_socket(), left.exists()) == (True, True)
    subprocess.run(clean, check=True)
    assert not left.exists()


async def test_a_folder_that_others_can_write_to_is_not_used(path):
    ours, theirs = socket.socketpair()
    with ours, theirs, open_handoff(path):
        assert hand_off(str(path), LeanStream(ours), "client", b"")
        path.parent.chmod(0o777)
        assert not hand_off(str(path), LeanStream(ours), "client", b"")
    with open_handoff(path.with_name("2")) as handoff:
        assert handoff is None
