"""Alerts as a subscriber sets them up: on a phone, by mail, in a feed reader, and as a daily digest."""

import json
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import feedparser
import httpx
import pytest

import likewire
from likewire_services.notifier.pushing import pusher
from support import in_process, toy
from support.commands import run
from support.people import mail_server, ntfy_server
from support.receivers import delivery, pushing, receiving, redirect, unsubscribe_all
from support.servers import embedded
from support.waits import eventually, until

pytestmark = pytest.mark.server
BOATS = toy.texts("sport/sailing", 40)


@pytest.fixture(scope="module")
def profile():
    return toy.model().profile(BOATS[:5], strictness="many")


@pytest.fixture(scope="module")
def boats(profile):
    return [text for text in BOATS if profile.matches([toy.model().encode(text)])[0]]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    settings = {"webhook_networks": "127.0.0.1", "push_retry_seconds": 0.5, "log_level": "debug"}
    with embedded(tmp_path_factory.mktemp("alerts"), toy.model(), **settings) as server:
        yield server


@pytest.fixture
def server(shared, monkeypatch, tmp_path):
    for name, value in {"URL": shared.url, "TOKEN": shared.token, "STATE": tmp_path, "CACHE": tmp_path}.items():
        monkeypatch.setenv(f"LIKEWIRE_{name}", str(value))
    yield shared
    unsubscribe_all(shared)


@pytest.fixture(scope="module")
def ntfy(tmp_path_factory):
    with ntfy_server(tmp_path_factory.mktemp("ntfy")) as running:
        yield running


def assert_kept_secret(server, secret):
    """It is in no listing, no log and no file."""
    assert secret not in json.dumps(server.call("GET", "/v1/subscriptions", 200))
    files = [server.log, *server.data.rglob("*.sqlite*")]
    assert len(files) > 2 and not any(secret.encode() in path.read_bytes() for path in files)


def test_one_command_puts_alerts_on_a_phone(server, ntfy, boats, tmp_path):
    (tmp_path / "boat.txt").write_text(boats[0])
    printed = run(f"subscribe {tmp_path / 'boat.txt'} --name boats --to {ntfy.url('secret-topic')}?tags=sailboat")
    assert [each["title"] for each in ntfy.messages("secret-topic")] == ["boats: a test"]
    link = "https://example.org/r%C3%A9gate?a=1&b=2"
    server.publish({"race": boats[0]}, title="Régate *today* =?utf-8?q?=0A?=", url=link)
    [alert] = until(lambda: ntfy.messages("secret-topic")[1:])
    assert alert["title"].replace("\u200b", "") == "Régate *today* =?utf-8?q?=0A?="
    assert (alert["click"], alert["tags"], alert.get("content_type")) == (link, ["sailboat"], None)
    assert re.fullmatch(rf"{re.escape(link)}\nFrom: operator\nWhy: \w+.*\nFor: boats", alert["message"])
    assert "secret-topic" not in "".join([*printed, *run("deliver boats")])
    assert_kept_secret(server, "secret-topic")


def test_a_burst_is_few_messages_best_first_and_a_restart_goes_on_within_it(server, ntfy, profile, boats):
    made = pushing(server, profile, {"to": "apprise", "url": ntfy.url("burst")})
    server.publish({f"boat-{place}": boats[place % len(boats)] for place in range(100)})
    scores = {item["document"]: item["score"] for item in server.feed(made["id"])}
    delivery(server, made, lambda shown: shown["delivered"])
    server.kill()
    server.start()
    delivery(server, made, lambda shown: shown["delivered"] == 100)
    messages = [each["message"] for each in ntfy.messages("burst")]
    named = re.findall(r"^boat-\d+$", "\n".join(dict.fromkeys(messages)), re.MULTILINE)
    assert 2 <= len(messages) <= 8 and messages.count(messages[0]) == 1
    assert sorted(named) == sorted(scores) and len(set(scores.values())) > 1
    assert [scores[name] for name in named] == sorted(scores.values(), reverse=True)


def test_mail_that_fails_shows_in_status_and_comes_once_the_server_takes_it(server, profile, boats):
    made = pushing(server, profile, None, name="boats")
    with mail_server() as mailbox:
        assert "test message was delivered" in run(f"deliver boats {mailbox.url('secret-box@example.org')}").err
        mailbox.room = 1
        assert server.call("POST", f"/v1/subscriptions/{made['id']}/delivery/test", 424)["code"] == "undelivered"
        server.publish({"mailed": boats[0]}, title="A regatta")
        delivery(server, made, lambda shown: shown["failures"])
        assert "boats of operator, retrying: the mail server refused the message (452)" in run("status").out
        assert server.as_("stranger", "subscriber").call("GET", "/v1/deliveries/failing", 200)["items"] == []
        mailbox.room = 9
        delivery(server, made, lambda shown: shown["delivered"])
    assert [message["Subject"] for message in mailbox.messages] == ["boats: a test", "A regatta"]
    assert "failing for" not in run("status").out
    assert_kept_secret(server, "secret-box")


def test_a_webhooks_headers_are_secrets_that_stay_with_its_url(server, profile):
    made = pushing(server, profile, None, name="boats")
    with receiving() as receiver:
        run(f"deliver boats --webhook {receiver.url()} --header X-Api-Key:secret-key --header content-type:text/json")
        shown = json.loads(run("deliver boats --daily 8:00 --zone Asia/Tokyo --test --json").out)
        assert (shown["header_names"], shown["digest_time"]) == (["X-Api-Key", "content-type"], "08:00")
        assert_kept_secret(server, "secret-key")
        assert "digest_time" not in run(f"deliver boats --webhook {receiver.url('/new')} --digest 5 --test --json").out
        old, new = receiver.log
        assert (old.event["type"], old.headers["x-api-key"]) == ("likewire.test", "secret-key")
        assert old.headers["content-type"] == "text/json" and "x-api-key" not in new.headers
        for zone in ("Mars/Olympus", "Europe", "../zoneinfo/UTC"):
            redirect(server, made, {"to": "webhook", "digest_time": "08:00", "zone": zone}, 422)


def test_an_atom_feed_needs_no_token_and_ends_when_told_or_with_its_principals_access(server, profile, boats):
    ada = server.as_("reader", "subscriber")
    id_ = ada.subscribe(profile, name="boats")
    url = ada.call("POST", f"/v1/subscriptions/{id_}/atom", 201)["url"]
    assert run(f"deliver {id_} --atom").out.strip() == url and "/v1/" not in url
    server.publish({f"old-{place}": boats[0] for place in range(600)})
    assert len(feedparser.parse(httpx.get(url).content).entries) == 500
    server.publish({"gone": boats[0], "odd": boats[0]}, title="<script>\x01&", url="javascript:alert(1)")
    server.publish({"new": boats[0]}, url="https://example.org/?a=1&b=2")
    server.withdraw("gone")
    answer = httpx.get(url)
    feed = feedparser.parse(answer.content)
    new, odd, old = feed.entries[:3]
    assert (feed.version, feed.bozo, len(feed.entries)) == ("atom10", False, 500)
    assert (new.title, new.link, old.title) == ("new", "https://example.org/?a=1&b=2", "old-599")
    assert (odd.title, odd.title_detail.type, odd.get("links", [])) == ("<script> &", "text/plain", [])
    assert httpx.get(url, headers={"If-None-Match": answer.headers["ETag"]}).status_code == 304
    assert_kept_secret(server, url.rpartition("/")[2])

    another = ada.subscribe(profile)
    ada.call("POST", f"/v1/subscriptions/{another}/atom", 201)
    assert httpx.get(url.replace(id_, another)).status_code == 404
    server.as_("stranger", "subscriber").call("POST", f"/v1/subscriptions/{id_}/atom", 404)
    with likewire.Client(ada.url, ada.token) as client:
        client.end_atom(id_)
        renewed = client.atom(id_)
        assert (httpx.get(url).status_code, httpx.get(renewed).status_code) == (404, 200)
        server.call("DELETE", f"/v1/tokens/{client.whoami()['id']}", 204)
    assert httpx.get(renewed).status_code == 404


async def test_a_daily_digest_waits_for_its_time_and_holds_the_best_first(tmp_path, boats, monkeypatch):
    monkeypatch.setattr(pusher, "_CLOCK_SECONDS", 0.05)
    due = (datetime.now(ZoneInfo("Asia/Kathmandu")) + timedelta(hours=3)).replace(second=0, microsecond=0)
    with receiving() as receiver:
        async with in_process.serving(tmp_path, webhook_networks="127.0.0.1") as (_, http, id_):
            route = f"/v1/subscriptions/{id_}"
            target = receiver.target(digest_time=f"{due:%H:%M}", zone="Asia/Kathmandu")
            (await http.patch(route, json={"deliver": target})).raise_for_status()
            items = [{"id": str(place), "text": text} for place, text in enumerate(boats)]
            await http.post("/v1/documents", json={"items": items})

            async def digest_at():
                return (await http.get(f"{route}/delivery")).json()["digest_at"]

            assert datetime.fromisoformat(await eventually(digest_at)) == due and not receiver.log
            monkeypatch.setattr(pusher, "now_ms", lambda: round(1000 * due.timestamp()) + 1)
            [post] = await eventually(lambda: receiver.log)
    scores = [item["score"] for item in post.event["data"]["items"]]
    assert len(scores) == len(boats) and scores == sorted(scores, reverse=True) and scores[0] > scores[-1]
