import ipaddress
import json
from pathlib import Path

import pytest
import yaml

from tests.deploy.programs import run
from tests.deploy.stack import NODES, copy_deploy, read_compose
from tickhall.config.settings import load_settings, stray_variables


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    return read_compose(tmp_path_factory.mktemp("compose"))


def mounted(service, target):
    return Path(next(one["source"] for one in service["volumes"] if one["target"] == target))


@pytest.mark.parametrize("name", NODES)
def test_a_node_publishes_the_udp_ports_that_it_shows_and_trusts_only_the_proxy(compose, name):
    node, proxy = compose["services"][name], compose["services"]["proxy"]
    settings = load_settings({}, node["environment"])
    assert stray_variables(node["environment"]) == []
    published = {one["target"]: int(one["published"]) for one in node["ports"]}
    assert {one["protocol"] for one in node["ports"]} == {"udp"}
    assert published.keys() == {settings.udp_port, 5051, *settings.udp_ports}
    assert all(published[port] == port for port in settings.udp_ports)
    front, fixed = compose["networks"]["front"], proxy["networks"]["front"]
    assert front["enable_ipv6"] and settings.host == "::"
    trusted = settings.limits.trusted_proxies.split(",")
    assert trusted == [fixed["ipv4_address"], fixed["ipv6_address"]]
    for address, pool in zip(trusted, front["ipam"]["config"], strict=True):
        assert ipaddress.ip_address(address) in ipaddress.ip_network(pool["subnet"])
        assert ipaddress.ip_address(address) not in ipaddress.ip_network(pool["ip_range"])


def test_only_the_proxy_and_udp_face_the_world_and_no_port_is_published_twice(compose):
    ports = [
        (name, one.get("host_ip"), one["published"], one["protocol"])
        for name, service in compose["services"].items()
        for one in service.get("ports", ())
    ]
    assert len({port[2:] for port in ports}) == len(ports)
    assert {name for name, host, *_ in ports if host != "127.0.0.1"} == {"proxy", *NODES}


def test_every_file_that_a_service_is_given_exists(compose):
    services = compose["services"].values()
    mounts = [one for service in services for one in service.get("volumes", ())]
    files = [Path(one["source"]) for one in mounts if one["type"] == "bind"]
    build = compose["services"]["node-1"]["build"]
    files.append(Path(build["context"], build["dockerfile"]))
    assert len(files) == 7
    assert [file for file in files if not file.is_file()] == []


def test_prometheus_finds_its_rules_and_every_node(compose, tmp_path):
    for name in ("prometheus.yml", "alerts.yml"):
        source = mounted(compose["services"]["prometheus"], f"/etc/prometheus/{name}")
        (tmp_path / name).write_text(source.read_text())
    assert "1 rule files found" in run("promtool", "check", "config", tmp_path / "prometheus.yml")
    (job,) = yaml.safe_load((tmp_path / "prometheus.yml").read_text())["scrape_configs"]
    nodes = [f"{name}:8080" for name, one in compose["services"].items() if "build" in one]
    assert job["static_configs"][0]["targets"] == nodes
    assert compose["services"]["proxy"]["environment"]["NODES"].split() == nodes


def test_grafana_is_pointed_at_the_dashboard(compose):
    grafana = compose["services"]["grafana"]
    providers = mounted(grafana, "/etc/grafana/provisioning/dashboards/tickhall.yml")
    (provider,) = yaml.safe_load(providers.read_text())["providers"]
    home = grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert home.rpartition("/")[0] == provider["options"]["path"]
    assert json.loads(mounted(grafana, home).read_text())["title"] == "Tickhall"


def test_nothing_starts_without_secrets(tmp_path):
    said = run("docker-compose", "config", cwd=copy_deploy(tmp_path) / "compose", status=1)
    assert "run ./make-env" in said


def test_secrets_are_private_and_never_replaced(tmp_path):
    compose = copy_deploy(tmp_path) / "compose"
    run(compose / "make-env", "localhost")
    written = (compose / ".env").read_text()
    values = dict(line.split("=") for line in written.splitlines())
    assert values.pop("DOMAIN") == "localhost"
    assert [len(secret) for secret in set(values.values())] == [48] * 3
    assert (compose / ".env").stat().st_mode & 0o777 == 0o600
    assert "exists" in run(compose / "make-env", "other.example.org", status=1)
    assert (compose / ".env").read_text() == written


@pytest.mark.parametrize("words", [[], [""], ["--help"], ["https://a.example.org"], ["a", "b"]])
def test_only_a_bare_domain_is_taken(tmp_path, words):
    compose = copy_deploy(tmp_path) / "compose"
    assert "Usage" in run(compose / "make-env", *words, status=2)
    assert not (compose / ".env").exists()
