"""Write the reference pages and the AsyncAPI document from the tables and models that the code itself uses."""

import json
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from prometheus_client.metrics import MetricWrapperBase
from pydantic.fields import FieldInfo

from likewire import limits
from likewire.messages.packing import MSGPACK
from likewire.messages.records import Submission
from likewire_services.runtime import metrics
from likewire_services.runtime.settings import Settings
from likewire_services.storage import log

ROOT = Path(__file__).parent.parent


def _page(title: str, about: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    table = [header, ["---"] * len(header), *rows]
    lines = (f"| {' | '.join(' '.join(cell.split()) for cell in row)} |" for row in table)
    return "\n".join([f"# {title}", "", "<!-- Made by python -m tools.reference -->", "", about, "", *lines, ""])


def limits_page() -> str:
    rows = (
        (limit.subject[0].upper() + limit.subject[1:], f"{limit.most:,} {limit.unit}")
        for limit in vars(limits).values()
        if isinstance(limit, limits.Limit)
    )
    about = (
        "Input past a limit is refused whole, with a message that names the limit. "
        "Retention and the [quotas](quotas.md) are [settings](settings.md)."
    )
    return _page("Limits", about, ("What", "At most"), rows)


def _default(name: str, field: FieldInfo) -> str:
    if name == "data":
        return "`~/.local/share/likewire`"
    default = field.get_default(call_default_factory=True)
    return "" if default in (None, "", [], ()) else f"`{default}`"


def settings_page() -> str:
    rows = (
        (f"`LIKEWIRE_{name.upper()}`", _default(name, field), field.description or "")
        for name, field in Settings.model_fields.items()
    )
    about = "For `serve`, `cluster` and `run`. A flag wins over its variable. Clients have [their own](client.md)."
    return _page("Settings", about, ("Variable", "Default", "Meaning"), rows)


def all_metrics() -> list[MetricWrapperBase]:
    return [each for each in vars(metrics).values() if isinstance(each, MetricWrapperBase)]


def metrics_page() -> str:
    rows = (
        (
            f"`{family.name}_total`" if family.type == "counter" else f"`{family.name}`",
            family.type,
            ", ".join(metric._labelnames),
            family.documentation,
        )
        for metric in all_metrics()
        for family in metric.describe()
    )
    about = "Each process serves these at `/metrics` on its private port, beside Prometheus's usual process metrics."
    return _page("Metrics", about, ("Name", "Type", "Labels", "Meaning"), rows)


def asyncapi() -> dict[str, Any]:
    key = "`space/publisher` in UTF-8. Partition by murmur2 of the key, as Kafka's Java client does."
    payload = Submission.model_json_schema()
    for set_by_services in ("digests", "rank", "publishers"):
        del payload["properties"][set_by_services]
    about = (
        "How a gateway publishes by writing to Kafka directly; whoever can do so is trusted. "
        "Produce with acks=all and idempotence, and no transactions. A record that is malformed becomes a dead letter. "
        "A field of format `binary` is a msgpack bin holding a packed column: the count (u16), then the width that all "
        "items share (u16), then the items end to end. Where widths differ, the width is 0xFFFF and each item's size "
        f"(u16) follows it. Numbers are little-endian. A record holds at most {limits.BATCH_ITEMS.most:,} items and "
        f"{limits.BODY_BYTES.most:,} bytes."
    )
    message = {"payload": payload, "bindings": {"kafka": {"key": {"type": "string", "description": key}}}}
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "likewire", "version": version("likewire"), "description": about},
        "defaultContentType": MSGPACK,
        "channels": {
            "submissions": {
                "address": f"{{prefix}}.{log.SUBMISSIONS.name}",
                "parameters": {"prefix": {"description": "LIKEWIRE_PREFIX", "default": "likewire"}},
                "messages": {"Submission": message},
            }
        },
        "operations": {"takeSubmission": {"action": "receive", "channel": {"$ref": "#/channels/submissions"}}},
    }


def files() -> dict[Path, str]:
    return {
        ROOT / "docs/reference/limits.md": limits_page(),
        ROOT / "docs/reference/settings.md": settings_page(),
        ROOT / "docs/reference/metrics.md": metrics_page(),
        ROOT / "deploy/asyncapi.json": json.dumps(asyncapi(), indent=1) + "\n",
    }


if __name__ == "__main__":
    for path, content in files().items():
        path.write_text(content, "utf-8")
