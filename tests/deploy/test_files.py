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
    [archive], [ingress], [settings], [_] = (kinds[k] for k in ("StatefulSet", "Ingress", "ConfigMap", "NetworkPolicy"))
    assert archive["spec"]["volumeClaimTemplates"]
    assert ingress["spec"]["tls"][0]["hosts"] == ["likewire.example"]
    queries = " ".join(each["spec"]["triggers"][0]["metadata"]["query"] for each in kinds["ScaledObject"])
    assert set(re.findall(r"likewire_\w+", queries)) == {"likewire_lag_records", "likewire_open_streams"}
    given = {name.removeprefix("LIKEWIRE_").lower(): value for name, value in settings["data"].items()}
    assert Settings(**given).retention_seconds == 5_184_000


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
