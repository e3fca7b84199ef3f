"""The Dockerfile's own commands and settings, with a temporary folder for the container."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.deploy.programs import DEPLOY, ROOT, run
from tests.support.clients import Bomber, Miner
from tests.support.ports import free_port
from tests.support.waiting import PATIENCE_S

_LINES = re.sub(r"\\\n\s*", "", (DEPLOY / "Dockerfile").read_text())


def instructions(word):
    return re.findall(rf"^{word} (.*)", _LINES, re.MULTILINE)


def health_check():
    program, *arguments = json.loads(instructions("HEALTHCHECK")[0].partition(" CMD ")[2])
    return program, arguments


def copy_context(folder):
    folder.mkdir()
    for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def test_the_user_is_not_root_and_owns_the_data_folder():
    user, group = map(int, instructions("USER")[0].split(":"))
    assert 0 not in (user, group)
    assert f"-o {user} -g {group} -m 0700 {instructions('VOLUME')[0]}" in instructions("RUN")[1]


def test_the_health_check_passes_only_while_a_server_answers(server):
    _, arguments = health_check()
    run(sys.executable, *arguments, env={"TICKHALL_PORT": str(server.port)})
    run(sys.executable, *arguments, env={"TICKHALL_PORT": str(free_port())}, status=1)


@pytest.mark.long
def test_the_install_steps_make_a_server_that_needs_no_checkout(tmp_path, launch):
    def here(text):
        return text.replace("/opt/", f"{tmp_path}/opt/").replace("=/data", f"={tmp_path}/data")

    source = copy_context(tmp_path / "src")
    build_env = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTHONPATH": ""}
    run("sh", "-c", here(instructions("RUN")[0]), cwd=source, env=build_env, timeout=600)
    shutil.rmtree(source)

    words = here(instructions("ENV")[0]).replace("$PATH", "/usr/bin:/bin").split()
    env = dict(word.split("=") for word in words) | {"PYTHONPATH": "", "HOME": os.devnull}
    assert json.loads(instructions("CMD")[0]) == ["serve"]
    entry = json.loads(instructions("ENTRYPOINT")[0])
    server = launch("--host=127.0.0.1", command=entry, env=env)
    with Bomber(server) as bomber, Miner(server.udp_port) as miner:
        assert len(bomber.start()["objects"]) == 143
        assert miner.join()[0] == "OK A"
    assert "<title>" in server.request("GET", "/", headers={"Accept": "text/html"}).text

    env["TICKHALL_PORT"] = str(server.port)
    programs, (program, arguments) = tmp_path / "opt/tickhall/bin", health_check()
    run(programs / program, *arguments, env=env)
    assert "nuggets" in run(programs / "tickhall", "games", "create", "nuggets", env=env)
    server.process.terminate()
    assert server.process.wait(PATIENCE_S) == 0
    assert (tmp_path / "data/tickhall.db").exists()
    assert not (programs / "pip").exists()
