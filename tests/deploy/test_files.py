import json
import re
import subprocess

import pytest
import yaml

from likewire_services.runtime.settings import SERVICES, Settings
from support import needs
from tools import reference

DEPLOY = reference.ROOT / "deploy"
CHART = DEPLOY / "helm" / "likewire"


def output(program, *arguments):
    result = subprocess.run([needs.program(program), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("path", reference.files(), ids=lambda path: path.name)
def test_generated_files_are_current(path):
    assert path.read_text("utf-8") == reference.files()[path], "run python -m tools.reference"


def test_the_chart_renders_six_services_that_scale_behind_tls():
    values = ["ingress.host=likewire.example", "autoscaling.prometheus=http://prometheus", "certificates=pems"]
    options = [f"--set={value}" for value in values] + ["--set-json=settings.retention_seconds=5184000"]
    output("helm", "lint", "--strict", CHART, *options)
    kinds = {}
    for each in filter(None, yaml.safe_load_all(output("helm", "template", "a", CHART, *options))):
        kinds.setdefault(each["kind"], []).append(each)
    pods = [each["spec"]["template"]["spec"] for each in kinds["Deployment"] + kinds["StatefulSet"]]
    assert sorted(pod["containers"][0]["command"][-1] for pod in pods) == sorted(SERVICES)
    assert all(pod["securityContext"]["runAsNonRoot"] for pod in pods)
    [archive] = kinds["StatefulSet"]
    [ingress] = kinds["Ingress"]
    [settings] = kinds["ConfigMap"]
    assert len(kinds["NetworkPolicy"]) == 1
    assert archive["spec"]["volumeClaimTemplates"]
    assert ingress["spec"]["tls"][0]["hosts"] == ["likewire.example"]
    queries = " ".join(each["spec"]["triggers"][0]["metadata"]["query"] for each in kinds["ScaledObject"])
    assert [len(each["spec"]["triggers"]) for each in kinds["ScaledObject"]] == [2, 1, 1, 1]
    assert set(re.findall(r"likewire_\w+", queries)) == {"likewire_lag_records", "likewire_open_streams"}
    given = {name.removeprefix("LIKEWIRE_").lower(): value for name, value in settings["data"].items()}
    assert Settings(**given).retention_seconds == 5_184_000


def test_no_label_of_ours_is_one_that_a_scrape_adds_and_queries_use_only_ours():
    ours = {label for metric in reference.all_metrics() for label in metric._labelnames}
    assert not ours & {"job", "instance", "namespace", "service", "pod", "container", "endpoint"}
    queries = "".join(path.read_text() for path in (DEPLOY / "alerts.yml", DEPLOY / "dashboard.json"))
    queries += (CHART / "templates" / "scaling.yaml").read_text()
    used = re.findall(r"by \((\w+)\)", queries) + re.findall(r'[{,](\w+)=~?\\?"', queries)
    assert "component" in used
    assert set(used) <= ours | {"le", "namespace"}


@pytest.mark.parametrize(
    ("values", "fires"), [("0x45 1x5", True), ("_x45 1x5", True), ("1x50", False), ("0x50", False)]
)
def test_the_first_dead_letter_fires_its_alert(tmp_path, values, fires):
    series = {"series": 'likewire_dead_letters_total{component="notifier"}', "values": values}
    alert = {"exp_labels": {"component": "notifier", "severity": "ticket"}}
    alert["exp_annotations"] = {"summary": "notifier set records aside. See `likewire dead-letters`."}
    check = {"eval_time": "49m", "alertname": "LikewireDeadLetters", "exp_alerts": [alert] if fires else []}
    test = {"interval": "1m", "input_series": [series], "alert_rule_test": [check]}
    (tmp_path / "test.yml").write_text(yaml.safe_dump({"rule_files": [str(DEPLOY / "alerts.yml")], "tests": [test]}))
    output("promtool", "test", "rules", tmp_path / "test.yml")


def test_the_dashboard_and_alerts_are_valid_and_name_only_real_metrics(tmp_path):
    panels = json.loads((DEPLOY / "dashboard.json").read_text())["panels"]
    queries = [target["expr"].replace("$__rate_interval", "1m") for panel in panels for target in panel["targets"]]
    rules = [{"record": f"query_{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "panels.yml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    output("promtool", "check", "rules", DEPLOY / "alerts.yml", tmp_path / "panels.yml")
    named = re.findall(r"likewire_\w+", " ".join(queries) + (DEPLOY / "alerts.yml").read_text())
    assert {name.removesuffix("_bucket") for name in named} <= set(
        re.findall(r"likewire_\w+", reference.metrics_page())
    )
