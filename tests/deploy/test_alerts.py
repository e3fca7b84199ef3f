"""Half an hour of a server's metrics, through `promtool test rules`."""

import pytest
import yaml

from tests.deploy.programs import DEPLOY, run

RULES = DEPLOY / "monitoring/alerts.yml"
ALERTS = {rule["alert"]: rule for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]}

# A sample every 30 s. `1+2x3` is 1 3 5 7, `1x3` is 1 1 1 1, and `_x3` is three with no sample.
TIMELY = 'tick_lateness_seconds_bucket{le="0.05"}'
HEALTHY = {
    "up": "1x60",
    TIMELY: "0+1000x60",
    "tick_lateness_seconds_count": "0+1000x60",
    "overloaded": "0x60",
    "unsaved_seconds": "0.4x60",
    "store_errors_total": "0x60",
    "lease_held": "1x60",
    "worker_restarts_total": "0x60",
    'games_ended_total{state="finished"}': "0+50x60",
    'limit_refusals_total{limit="games"}': "0x60",
}
FIRST_COUNT, LATER_COUNT = "_x30 1x30", "1x29 2x30"
CLIENTS_LIMITS = ["message_bytes", "handshake_s", "idle_s", "messages_per_second"]
CLIENTS_LIMITS += ["games_per_address", "connections_per_address", "log_lines_per_second"]

QUIET = {
    "a healthy server": {},
    "an idle server": {TIMELY: "0x60", "tick_lateness_seconds_count": "0x60"},
    "clients' faults": dict.fromkeys(
        [
            *(f'bot_replies_total{{outcome="{one}"}}' for one in ("late", "refused", "invalid")),
            *(
                f'dropped_messages_total{{reason="{one}"}}'
                for one in ("input_flood", "slow_reader")
            ),
            *(f'limit_refusals_total{{limit="{one}"}}' for one in CLIENTS_LIMITS),
            "refused_messages_total",
        ],
        "0+5000x60",
    ),
    "one stall": {TIMELY: "0+1000x29 29000+1000x30", "overloaded": "0x29 1 0x29"},
    "a quick restart": {
        "up": "1x29 0 1x29",
        TIMELY: "0+1000x29 stale 0+1000x29",
        "tick_lateness_seconds_count": "0+1000x29 stale 0+1000x29",
    },
    "a hiccup in the store": {
        "unsaved_seconds": "0x29 8 0x29",
        "store_errors_total": "0x29 4x30",
        "lease_held": "1x29 0 1x29",
    },
    "a drain": {
        'games_moved_total{how="handed_over"}': FIRST_COUNT,
        'games_moved_total{how="adopted"}': FIRST_COUNT,
    },
    "a full minute": {'limit_refusals_total{limit="games"}': "0x29 20 40x29"},
    "an old fault, after a missed scrape": {"errors_total": "1x29 stale 1x29"},
    "a rolling restart, long after a death": {
        'worker_restarts_total{worker="3"}': "1x29 stale",
        'worker_restarts_total{worker="4"}': FIRST_COUNT,
    },
}

TROUBLES = [
    ("NodeDown", {"up": "1x29 0x10 1x19", 'up{node="other"}': "1x60"}),
    ("Down", {"up": "1x29 stale _x5 1x24"}),
    ("TicksLate", {TIMELY: "0+1000x24 24900+900x14 38500+1000x20"}),
    ("Overloaded", {"overloaded": "0x24 1x14 0x20"}),
    ("Full", {'limit_refusals_total{limit="games"}': "0x20 1+1x24 25x14"}),
    ("Full", {'limit_refusals_total{limit="descriptors"}': "0x20 1+1x24 25x14"}),
    ("PlayUnsaved", {"unsaved_seconds": "0x29 30+30x5 0x24"}),
    ("StoreFailing", {"store_errors_total": "0x24 1+1x14 15x20"}),
    ("LeaseLapsed", {"lease_held": "1x29 0x3 1x26"}),
    ("WorkerDied", {'worker_restarts_total{worker="3"}': FIRST_COUNT}),
    (
        "WorkerDied",
        {
            'worker_restarts_total{worker="3"}': "1x29 stale",
            'worker_restarts_total{worker="4"}': "_x30 2x30",
        },
    ),
    *(
        (alert, {series: values})
        for alert, series in {
            "PlayDropped": 'unsaved_dropped_total{what="result"}',
            "WorldFailed": 'games_ended_total{state="failed"}',
            "Fault": 'errors_total{part="world"}',
            "GamesTakenOver": 'games_moved_total{how="lost"}',
        }.items()
        for values in (FIRST_COUNT, LATER_COUNT)
    ),
]


def full_name(series):
    name, _, labels = series.rstrip("}").partition("{")
    prefix = "" if name == "up" else "tickhall_"
    return f'{prefix}{name}{{job="tickhall", instance="a:8080", {labels}}}'


def check(folder, changes, firing):
    """Exactly these fire after the tenth minute, and none at the end."""
    series = [{"series": full_name(s), "values": v} for s, v in {**HEALTHY, **changes}.items()]
    fired = 'group by (alertname) (max_over_time(ALERTS{alertstate="firing"}[19m]))'
    expected = [{"labels": f'{{alertname="Tickhall{name}"}}', "value": 1} for name in firing]
    checks = [
        {"expr": fired, "eval_time": "30m", "exp_samples": expected},
        {"expr": "ALERTS", "eval_time": "30m", "exp_samples": []},
    ]
    test = {"interval": "30s", "input_series": series, "promql_expr_test": checks}
    suite = {"rule_files": [str(RULES)], "evaluation_interval": "30s", "tests": [test]}
    (folder / "suite.yml").write_text(yaml.safe_dump(suite))
    run("promtool", "test", "rules", folder / "suite.yml")


@pytest.mark.parametrize("story", QUIET)
def test_nothing_fires_on(tmp_path, story):
    check(tmp_path, QUIET[story], firing=[])


@pytest.mark.parametrize(("alert", "changes"), TROUBLES, ids=[name for name, _ in TROUBLES])
def test_a_trouble_fires_its_own_alert_until_it_has_passed(tmp_path, alert, changes):
    check(tmp_path, changes, firing=[alert])


def test_every_alert_is_tested_documented_and_says_what_to_do():
    assert {f"Tickhall{name}" for name, _ in TROUBLES} == ALERTS.keys()
    manual = (DEPLOY.parent / "docs/deployment.md").read_text()
    for name, rule in ALERTS.items():
        assert rule["annotations"].keys() == {"summary", "action"}
        assert f"| `{name.removeprefix('Tickhall')}` | {rule['labels']['severity']} |" in manual
