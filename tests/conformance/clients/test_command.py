"""The command as a teacher's script meets it."""

import json
import shlex
import signal
import subprocess
import sys
from xml.etree import ElementTree

import psutil
import pytest
import typer

from tests.conformance.clients.running import check_client, nuggets_client, outcomes
from tests.support.servers import TICKHALL
from tests.support.waiting import eventually
from tickhall.conformance.client_command import read_program
from tickhall.games.dynablaster.check_client.command import read_keys

ECHO = (
    "import socket, sys; print(socket.create_connection((sys.argv[1], sys.argv[2])).recv(99));"
    " input(); sys.exit(int(sys.argv[3]))"
)


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ([], "give the client's command after --"),
        (["no-such-client", "{port}"], "there is no such program"),
        (["sh client.sh {port}"], "do not quote the whole command"),
        ([__file__, "{port}"], "not an executable file"),
        (["sh", "{host}", "{prot}", "${port}"], "no placeholder for the address"),
    ],
)
def test_a_command_that_cannot_work_is_refused(words, why):
    with pytest.raises(typer.BadParameter, match=why):
        read_program(words, "127.0.0.1", 5, "{host} {port}")


@pytest.mark.parametrize(
    ("given", "why"),
    [
        ("jump=j", "ACTION is one of"),
        ("bomb=spcae", "one character"),
        ("up=w", "left, right, down"),
    ],
)
def test_a_wrong_key_is_refused(given, why):
    with pytest.raises(typer.BadParameter, match=why):
        read_keys([given])


def test_a_script_that_cannot_be_started_exits_with_2(tmp_path):
    (script := tmp_path / "client").write_text("#!/no/such/shell\n")
    script.chmod(0o755)
    done = check_client("nuggets", "--", "./client", "{port}", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "cannot start ./client" in done.stderr


def test_a_plug_in_adds_a_scene(plugins, tmp_path):
    plugins.install({"echo": "tests.conformance.clients.echo_game:plugin"})
    client = [sys.executable, "-c", ECHO, "{host}", "{port}", "7"]
    done = check_client("echo", "--json=r.json", "--junit=r.xml", "--", *client, cwd=tmp_path)
    assert done.returncode == 1
    assert "The client exited with code 7." in done.stdout
    assert outcomes((tmp_path / "r.json").read_text()) == {"shows": "passed", "exits": "failed"}
    assert ElementTree.parse(tmp_path / "r.xml").getroot().get("failures") == "1"


def forking_wrapper(folder, switches):
    """It writes down its own id, a child's that ignores a hang-up, and a daemon's."""
    client = shlex.join(nuggets_client(switches)[:-2])
    (script := folder / "wrapper.sh").write_text(
        "trap '' HUP INT TERM; sleep 100 & child=$!; setsid sleep 100 &\n"
        f'echo $$ $child $! >> {folder}/ids; {client} "$@"; exit $?\n'
    )
    return ["sh", str(script), "{host}", "{port}", "{name}"]


def started(folder):
    return [int(one) for one in ids.read_text().split()] if (ids := folder / "ids").exists() else []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets us find a daemon")
@pytest.mark.parametrize(
    "stop", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.long)]
)
def test_a_signal_leaves_no_process_behind(tmp_path, stop):
    command = [*TICKHALL, "check-client", "nuggets", "--", *forking_wrapper(tmp_path, "silent")]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as checker:
        eventually(lambda: len(started(tmp_path)) >= 9)
        checker.send_signal(stop)
        assert (checker.stderr.read(), checker.wait()) == (b"", 128 + stop)
    assert not any(map(psutil.pid_exists, started(tmp_path)))


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets us find a daemon")
def test_a_wrapped_client_is_judged_with_standard_input_closed(tmp_path):
    wrapper = forking_wrapper(tmp_path, "crashes-on-unknown")
    command = [*TICKHALL, "check-client", "nuggets", "--json=-", "--at-once=8", "--", *wrapper]
    done = subprocess.run(["sh", "-c", 'exec "$@" <&-', "sh", *command], capture_output=True)
    [failed] = [one for one in json.loads(done.stdout)["checks"] if one["outcome"] != "passed"]
    assert (done.returncode, failed["name"]) == (1, "survives.unknown")
    assert "code 139, which a shell gives for SIGSEGV" in failed["findings"][0]["problem"]
    assert "+--" in failed["findings"][0]["got"]
    assert len(started(tmp_path)) > 50
    assert not any(map(psutil.pid_exists, started(tmp_path)))


@pytest.mark.long
@pytest.mark.parametrize(
    ("switch", "rule"), [("floods", "display.drawn"), ("silent", "join.opening")]
)
def test_a_client_that_never_stops_gets_a_verdict(switch, rule):
    options = ["--patience-s=1.5", "--at-once=16", "--json=-"]
    done = check_client("nuggets", *options, "--", *nuggets_client(switch, "Ada"))
    assert (done.returncode, outcomes(done.stdout)[rule]) == (1, "failed")
    assert json.loads(done.stdout)["interruptions"] == []
