"""The Compose file's nodes, Valkey and proxy, with its settings and without its containers."""

import json
import os
import shutil
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from tests.deploy.programs import DEPLOY, Proxy, run, valkey
from tests.support.ports import free_port
from tests.support.servers import ServerProcess
from tests.support.waiting import eventually

NODES = ("node-1", "node-2")


def copy_deploy(folder):
    """Without the secrets of anyone who has deployed from this checkout."""
    return shutil.copytree(DEPLOY, folder / "deploy", ignore=shutil.ignore_patterns("*.env"))


def read_compose(folder, **variables):
    compose = copy_deploy(folder) / "compose"
    run(compose / "make-env", "games.example.org")
    return json.loads(run("docker-compose", "config", "--format=json", cwd=compose, env=variables))


def bound_port(node):
    """Its banner has only the public URL."""
    return eventually(lambda: node.events("serving"))[0]["port"]


@dataclass
class Stack:
    proxy: Proxy
    nodes: list[ServerProcess]
    ask_valkey: object


@contextmanager
def open_stack(folder, **settings):
    port = free_port()
    services = read_compose(folder, DOMAIN=f"localhost:{port}")["services"]
    with ExitStack() as stack:
        store = services["valkey"]
        check = store["healthcheck"]["test"][1]
        store_port, ask = stack.enter_context(
            valkey(store["command"], store["environment"], check, folder)
        )
        nodes, proxy_env = [], services["proxy"]["environment"]
        proxy_address = services["proxy"]["networks"]["front"]["ipv4_address"]
        for name in NODES:
            env = {
                key: value.replace("@valkey:6379", f"@127.0.0.1:{store_port}").replace(
                    proxy_address, "127.0.0.1"
                )
                for key, value in services[name]["environment"].items()
            }
            env["TICKHALL_HOST"] = "127.0.0.1"
            env["TICKHALL_DATA_DIR"] = os.devnull  # Nothing can be made in it.
            nodes.append(node := ServerProcess(folder, env={**env, **settings}))
            stack.callback(node.kill)
            node.port = bound_port(node)
            node.token = env["TICKHALL_ADMIN_TOKEN"]
            proxy_env["NODES"] = proxy_env["NODES"].replace(
                f"{name}:8080", f"127.0.0.1:{node.port}"
            )
        proxy = stack.enter_context(Proxy(folder, port, node.token).serving(proxy_env))
        yield Stack(proxy, nodes, ask)
