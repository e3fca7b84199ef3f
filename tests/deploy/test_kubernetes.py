import base64
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.deploy.programs import run, valkey
from tests.deploy.stack import copy_deploy
from tests.support.clients import Bomber
from tests.support.waiting import PATIENCE_S, eventually
from tickhall.config.settings import load_settings, stray_variables

SIGTERM_TAKES_S = 8
FIELDS = {"status.podIP": "127.0.0.1", "status.hostIP": "192.0.2.7"}


class Manifests:
    def __init__(self, folder, *, host_network=False):
        site = copy_deploy(folder) / "kubernetes"
        (site / "secrets.env").write_text("ADMIN_TOKEN=test-token\nVALKEY_PASSWORD=sesame\n")
        if host_network:
            text = (site / "kustomization.yaml").read_text()
            (site / "kustomization.yaml").write_text(text.replace("# components:", "components:"))
        self.file = folder / "all.yaml"
        self.file.write_text(run("kustomize", "build", site))
        self.all = list(yaml.safe_load_all(self.file.read_text()))
        self.pod = self.one("Deployment")["spec"]["template"]["spec"]
        (self.node,) = self.pod["containers"]
        (self.valkey,) = self.one("StatefulSet")["spec"]["template"]["spec"]["containers"]

    def every(self, kind):
        return [one for one in self.all if one["kind"] == kind]

    def one(self, kind, name=None):
        (found,) = [one for one in self.every(kind) if name in (None, one["metadata"]["name"])]
        return found

    def environment(self, container):
        """As the kubelet would make it."""
        env = {}
        for source in container.get("envFrom", ()):
            env |= self.one("ConfigMap", source["configMapRef"]["name"])["data"]
        for entry in container["env"]:
            match entry:
                case {"value": text}:
                    value = expand(text, env)
                case {"valueFrom": {"fieldRef": {"fieldPath": path}}}:
                    value = FIELDS[path]
                case {"valueFrom": {"secretKeyRef": {"name": name, "key": key}}}:
                    value = base64.b64decode(self.one("Secret", name)["data"][key]).decode()
            env[entry["name"]] = value
        return env


def expand(text, env):
    return re.sub(r"\$\((\w+)\)", lambda match: env[match[1]], text)


@pytest.fixture(scope="module", params=["pod network", "host network"])
def manifests(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    return Manifests(folder, host_network=request.param == "host network")


@pytest.mark.parametrize("version", ["1.31", pytest.param("1.37", marks=pytest.mark.long)])
def test_everything_fits_the_schemas(manifests, version):
    said = run("kubernetes-validate", "--strict", "-k", version, manifests.file)
    assert said.count("passed for resource") == len(manifests.all) == 12


def test_the_server_takes_the_pods_environment(manifests):
    env = manifests.environment(manifests.node)
    settings = load_settings({}, env)
    assert stray_variables(env) == []
    assert manifests.pod["enableServiceLinks"] is False
    assert settings.store == "redis://:sesame@valkey:6379/0"
    ports = {one["name"]: one["containerPort"] for one in manifests.node["ports"]}
    wanted = {"http": settings.port, "node": settings.node_port, "nuggets": settings.udp_port}
    assert ports == {**wanted, "cs50": 5051}
    assert settings.public_url == f"https://{manifests.one('Ingress')['spec']['rules'][0]['host']}"
    on_the_host = manifests.pod.get("hostNetwork", False)
    assert (settings.public_udp_host == FIELDS["status.hostIP"]) == on_the_host


def test_every_service_and_budget_finds_its_pods_and_ports(manifests):
    workloads = (manifests.one(kind) for kind in ("Deployment", "StatefulSet"))
    pods = [workload["spec"]["template"] for workload in workloads]
    for service in manifests.every("Service"):
        (pod,) = [one for one in pods if one["metadata"]["labels"] == service["spec"]["selector"]]
        ports = pod["spec"]["containers"][0]["ports"]
        offered = {(one["name"], one.get("protocol")) for one in ports}
        assert {
            (one["targetPort"], one.get("protocol")) for one in service["spec"]["ports"]
        } <= offered
    budget = manifests.one("PodDisruptionBudget")["spec"]
    assert budget["selector"]["matchLabels"] == pods[0]["metadata"]["labels"]


def test_strangers_reach_every_port_but_the_nodes_own(manifests):
    rules = manifests.one("NetworkPolicy", "tickhall")["spec"]["ingress"]
    public = {one["port"] for rule in rules if "from" not in rule for one in rule["ports"]}
    ports = manifests.node["ports"]
    assert public == {one["containerPort"] for one in ports if one["name"] != "node"}


def test_the_grace_period_outlasts_a_whole_drain(manifests):
    script = manifests.node["lifecycle"]["preStop"]["exec"]["command"][-1]
    before, deadline, after = map(int, re.findall(r"\d+", script))
    assert after >= deadline + SIGTERM_TAKES_S
    assert manifests.pod["terminationGracePeriodSeconds"] > before + after + SIGTERM_TAKES_S


@pytest.mark.long
def test_the_stop_hook_drains_a_node_that_has_the_pods_settings(tmp_path, launch):
    manifests = Manifests(tmp_path)
    store_env, env = map(manifests.environment, (manifests.valkey, manifests.node))
    command = [expand(word, store_env) for word in manifests.valkey["command"]]
    check = manifests.valkey["readinessProbe"]["exec"]["command"][-1]
    with valkey(command, store_env, check, tmp_path) as (port, _):
        env["TICKHALL_STORE"] = env["TICKHALL_STORE"].replace("valkey:6379", f"127.0.0.1:{port}")
        env |= {"TICKHALL_NODE_PORT": "0", "TICKHALL_DATA_DIR": os.devnull}
        del env["TICKHALL_PUBLIC_URL"]  # So that the banner has the real port.
        old, new = launch("--no-demo", env=env), launch("--no-demo", env=env)
        games = []
        while not old.metric("tickhall_games", game="arena"):
            games.append(old.create("arena", bots=["builtin"], ticks=5000))

        def probes():
            kinds = (
                manifests.node[f"{kind}Probe"] for kind in ("startup", "liveness", "readiness")
            )
            return [old.request("GET", probe["httpGet"]["path"]).status for probe in kinds]

        assert probes() == [200, 200, 200]
        env["TICKHALL_PORT"] = str(old.port)
        env["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        script = manifests.node["lifecycle"]["preStop"]["exec"]["command"]
        hook = subprocess.Popen(script, env={**os.environ, **env}, start_new_session=True)
        try:
            with Bomber(old) as solo:
                solo.start()
                eventually(lambda: probes() == [200, 200, 503])
                eventually(lambda: new.metric("tickhall_games", game="arena") == len(games))
                assert (old.process.poll(), hook.poll()) == (None, None)
            assert old.process.wait(PATIENCE_S) == 0
        finally:
            os.killpg(hook.pid, signal.SIGKILL)
            hook.wait()


def test_the_pod_monitor_finds_the_nodes_and_is_found_by_its_release(tmp_path):
    manifests = Manifests(tmp_path)
    monitor = yaml.safe_load((tmp_path / "deploy/kubernetes/pod-monitor.yaml").read_text())
    labels = manifests.one("Deployment")["spec"]["template"]["metadata"]["labels"]
    assert monitor["metadata"]["labels"] == {"release": "kube-prometheus-stack"}
    assert monitor["spec"]["selector"]["matchLabels"].items() <= labels.items()
    (endpoint,) = monitor["spec"]["podMetricsEndpoints"]
    assert endpoint["port"] in [port.get("name") for port in manifests.node["ports"]]
