from typing import Any

import typer

from likewire_services.app.cli.common import connection, display, flags, terminal
from likewire_services.app.cli.common.tables import say_table

_SHOWN_TOPICS = 5  # `likewire topics list` has them all


def status(url: connection.Url = None, token: connection.Token = None, as_json: flags.AsJson = False) -> None:
    """Show the services, their lag, and what is failing. Exits with 1 unless it is all ready, with a model."""
    with connection.connect(url, token) as client:
        answer = client.request("GET", "/v1/status").json()
        if answer["ready"] and client.describe_model()["method"] == "general":
            answer["stream"] = client.describe_stream()
        if any(each["name"] == "notifier" and each["ready"] for each in answer["services"]):
            answer["failing_deliveries"] = client.failing_deliveries()
    if as_json:
        terminal.say_json(answer)
    else:
        rows = [
            (each["name"], each["replicas"], each["ready"], "?" if each["lag"] is None else each["lag"])
            for each in answer["services"]
        ]
        say_table(("service", "replicas", "ready", "lag"), rows)
        terminal.say(f"\nLag is in records, one for each request. Active model: {answer['model'] or 'none'}")
        if stream := answer.get("stream"):
            terminal.say(f"Its stream is {stream['id']}, from {display.counted(stream['codes'], 'code')}.")
            for topic in display.largest_topics(stream)[:_SHOWN_TOPICS]:
                terminal.say(f"{topic['share']:>7.1%}  {display.line(topic['name'])}")
        _show_webfeeds(answer.get("webfeeds"))
        _show_deliveries(answer.get("failing_deliveries"))
    raise typer.Exit(0 if answer["ready"] else 1)


def _show_deliveries(failing: dict[str, Any] | None) -> None:
    if failing and failing["count"]:
        terminal.say(f"\nDelivery is failing for {display.counted(failing['count'], 'subscription')}.")
        for each in failing["items"]:
            owner = f"{each['id']} {each['name'] or '-'} of {each['principal']}"
            terminal.say("    " + display.line(f"{owner}, {each['state']}: {each['error']}"))


def _show_webfeeds(webfeeds: dict[str, Any] | None) -> None:
    if webfeeds and webfeeds["followed"]:
        failing = webfeeds["failing"]
        terminal.say(f"\nFollowing {display.counted(webfeeds['followed'], 'web feed')}, {len(failing):,} failing.")
        for feed in failing:
            terminal.say("    " + display.line(f"{feed['id']} {feed['title']}: {feed['last_error']}"))
