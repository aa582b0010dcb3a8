"""Every name here is resolved by a stub, and only ever to this test's own servers."""

import asyncio
import html
import json
import re
import ssl
import time
from contextlib import aclosing
from datetime import datetime
from itertools import pairwise
from types import SimpleNamespace

import pytest
from aiosmtpd.smtp import AuthResult
from hypothesis import given, settings
from hypothesis import strategies as st

from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire.messages.delivery import Target
from likewire.messages.pages import Notification
from likewire_services.notifier.pushing import digests, events
from likewire_services.notifier.pushing.apprise import pace, wording
from likewire_services.notifier.pushing.apprise.outlet import AppriseOutlet
from likewire_services.notifier.pushing.outlet import Undelivered
from likewire_services.notifier.reader import Delivery
from likewire_services.runtime import allowances
from likewire_services.runtime.apprise_urls import plugin_of, service_of
from likewire_services.runtime.destinations import check_destination
from likewire_services.runtime.settings import Settings
from support.backends import certificate
from support.people import Chats, Loopback, chat_servers, mail_server

LOUD = "<!channel> @everyone *bold* [tap](x) <b>&amp;\r\nBcc: eve@example.org =?utf-8?q?=0A?="
LINK = "https://example.org/a%20b?x=1&y=2"
TELEGRAM = "tgram://123456789:secret_abcdefghijklmnop/-100200"
URLS = {
    "ntfy://secret": "ntfy",
    "https://ntfy.sh/secret?priority=high": "ntfy",
    "ntfys://ada:secret@ntfy.example:8443/alerts": "ntfy",
    "mailtos://ada:secret@gmail.com": "mail",
    "mailtos://example.org?smtp=mail.example.org&user=ada&pass=secret&to=a@example.org,b@example.org": "mail",
    "https://hooks.slack.com/services/T0001/B0001/secret": "slack",
    "slack://xoxb-1234-1234-secret/#birds": "slack",
    "https://discord.com/api/webhooks/1234/secret": "discord",
    TELEGRAM: "telegram",
    "matrixs://secret@matrix.example/#birds:matrix.example": "matrix",
}


def delivered(**fields):
    common = {"id": "1", "revision": 1, "cursor": "c", "document": "d", "model": "m", "code": "", "level": 1}
    match = {"interest": "i", "topics": [], "keywords": ["owl", "prey"], "added": [], "score": 0.5}
    origin = {"publisher": "webfeeds", "source": "Bird News", "published_at": "2026-06-01T12:00:00.000Z"}
    return Delivery(b"c", json.dumps({**common, **match, **origin, "title": LOUD, "url": LINK, **fields}).encode())


def subscription(url, **options):
    target = Target(to="apprise", url=url, id="target", changed_at=0, **options)
    return Subscription.model_construct(id="s", space="default", principal="ada", name="birds", deliver=target)


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    authority, pair = certificate(tmp_path_factory.mktemp("tls"), "people", Chats.HOSTS)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pair)
    return SimpleNamespace(context=context, authority=authority)


@pytest.fixture
def send(tls, monkeypatch):
    async def send(url, server, **changes):
        for name in ("HTTPS_PROXY", "HTTP_PROXY"):  # a request through this would name a proxy's method or path
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.port}")
        options = {"webhook_networks": "127.0.0.1", "webhook_ca": tls.authority, **changes}
        async with aclosing(AppriseOutlet(Settings(**options), Loopback(server.port))) as outlet:
            await outlet.send(subscription(url), [events.digest("s", [delivered()])])

    return send


@pytest.fixture
async def chats(tls):
    async with chat_servers(tls.context) as running:
        yield running


@pytest.mark.parametrize("url", URLS)
def test_a_url_takes_no_option_that_names_a_file_or_weakens_a_connection(url):
    check_destination(Settings(), subscription(url))
    assert service_of(url) == URLS[url]
    for option in ("template", "attach", "pgppub", "pgpprv", "store", "verify", "redirect", "+X", ":x", "%54emplate"):
        with pytest.raises(InputError, match="only options") as refusal:
            plugin_of(f"{url}{'&' if '?' in url else '?'}{option}=secret")
        assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "json://example.org/secret",
        "file:///secret",
        "https://example.org/secret",
        "ntfy://",
        "ntfy://secret.example",
        "ntfy://secret:8080",
        "ntfy://secret?mode=cloud;attach=x",
        "ntfy://ntfy.example/secret/another",
        "ntfy://secret?tags=a%0D%0AX-Email:x",
        "ntfy://127.0.0.1/secret",
        "mailto://ada:secret@example.org?smtp=localhost",
        "mailto://example.org?to=secret",
        "slack://T1/B1/secret?mode=trigger",
        "tgram://123456789:secret_abcdefghijklmnop",
        "matrixs://ada:secret@matrix.example",
        "matrixs://ada:secret@matrix.example/@eve:matrix.example",
    ],
)
def test_a_url_that_cannot_work_is_refused_without_repeating_it(url):
    with pytest.raises(InputError) as refusal:
        check_destination(Settings(), subscription(url))
    assert "secret" not in str(refusal.value)


@given(st.sampled_from(list(URLS)), st.integers(0, 90), st.text("/?&;#@:%[]=. a0é\n", max_size=6))
def test_any_url_is_read_or_clearly_refused(url, place, insertion):
    try:
        check_destination(Settings(), subscription(url[:place] + insertion + url[place:]))
    except InputError as error:
        assert error.code in ("invalid_target", "private_target") and "secret" not in str(error)


def assert_readable_and_quiet(text):
    assert all(part in text for part in (LINK, "Feed: Bird News", "Why: owl, prey", "everyone"))
    assert len(text.splitlines()) == 5
    assert "@everyone" not in text and "\nBcc" not in text


@pytest.mark.server
class TestChats:
    @pytest.mark.parametrize(
        ("url", "route", "login"),
        [
            ("slack://T0001/B0001/secret", "POST hooks.slack.com/services/T0001/B0001/secret", None),
            ("slack://xoxb-1234-secret/#birds", "POST slack.com/api/chat.postMessage", "Bearer xoxb-1234-secret"),
        ],
    )
    async def test_slack(self, send, chats, url, route, login):
        await send(url, chats)
        [(line, headers, body)] = chats.requests
        [attachment] = body["attachments"]
        assert (line, headers.get("Authorization")) == (route, login)
        assert not (body["mrkdwn"] or attachment["mrkdwn_in"] or "<" in json.dumps(body) or "icon_url" in body)
        assert_readable_and_quiet(html.unescape(f"{attachment['title']}\n{attachment['text']}"))

    async def test_discord(self, send, chats):
        await send("discord://1234/secret?thread=77", chats)
        [(line, _, body)] = chats.requests
        assert line == "POST discord.com/api/webhooks/1234/secret?thread_id=77"
        assert body["allowed_mentions"] == {"parse": []} and r"\*bold\* \[tap\](x)" in body["content"]
        assert_readable_and_quiet(body["content"])

    async def test_telegram(self, send, chats):
        await send(TELEGRAM, chats)
        [(line, _, body)] = chats.requests
        assert line == "POST api.telegram.org/bot123456789:secret_abcdefghijklmnop/sendMessage"
        assert (body["chat_id"], body["parse_mode"]) == (-100200, "HTML")
        assert re.findall("<.*?>", body["text"]) == ["<b>", "</b>"] and "&lt;b&gt;&amp;amp;" in body["text"]
        assert_readable_and_quiet(html.unescape(body["text"]))

    @pytest.mark.parametrize(("login", "token"), [("secret", "secret"), ("bot:secret", "session")])
    async def test_matrix(self, send, chats, login, token):
        await send(f"matrixs://{login}@matrix.example/#birds:matrix.example", chats)
        [(line, headers, body)] = [request for request in chats.requests if request[0].startswith("PUT")]
        assert "/_matrix/client/v3/rooms/!room:matrix.example/send/m.room.message/" in line
        assert headers["Authorization"] == f"Bearer {token}"
        assert body.keys() == {"msgtype", "body", "m.mentions"} and body["m.mentions"] == {}
        assert_readable_and_quiet(body["body"])
        assert sum(line.endswith("/logout") for line, *_ in chats.requests) == (token == "session")
        assert not any("/keys/" in line for line, *_ in chats.requests)

    async def test_a_topic_alone_goes_to_the_public_ntfy(self, send, chats):
        await send("ntfy://secret", chats)
        [(line, headers, body)] = chats.requests
        assert (line, body["topic"], body["click"]) == ("POST ntfy.sh/", "secret", LINK)
        assert "X-Markdown" not in headers and "X-Icon" not in headers

    @pytest.mark.parametrize("url", ["ntfy://secret", "discord://1/secret", "matrixs://a:secret@matrix.example/#b"])
    async def test_a_refusal_ends_the_attempt_at_once_and_no_redirect_is_followed(self, send, chats, url, caplog):
        for status, header, pause in [(307, {"Location": "/other"}, 0), (429, {"Retry-After": "90"}, 90), (403, {}, 0)]:
            chats.instead = {"status": status, "headers": header, "text": "secret"}
            chats.requests.clear()
            with pytest.raises(Undelivered, match=f"answered {status}") as failure:
                await send(url, chats)
            assert (len(chats.requests), failure.value.retry_after) == (1, pause)
            assert "secret" not in str(failure.value) + caplog.text

    async def test_an_error_under_the_status_200_is_a_failure(self, send, chats, caplog):
        chats.instead = {"text": '{"ok": false, "error": "channel_not_found"}'}
        with pytest.raises(Undelivered, match="did not accept"):
            await send("slack://xoxb-1234-secret/#birds", chats)
        assert not caplog.text

    async def test_a_name_that_leads_to_a_private_address_gets_no_connection(self, send):
        connections = []
        async with await asyncio.start_server(lambda *ends: connections.append(ends), "127.0.0.1") as listener:
            server = SimpleNamespace(port=listener.sockets[0].getsockname()[1])
            for url in URLS:
                with pytest.raises(Undelivered, match="not public"):
                    await send(url, server, webhook_networks=None)
        assert not connections


@pytest.mark.server
class TestMail:
    @pytest.mark.parametrize("mode", ["starttls", "ssl"])
    async def test_it_logs_in_over_tls_and_a_title_adds_no_header(self, send, tls, mode):
        def check(server, session, envelope, mechanism, login):
            return AuthResult(success=tuple(login) == (b"ada", b"secret"), handled=False)

        secured = {"tls_context": tls.context, "auth_required": True}
        if mode == "ssl":
            secured = {"ssl_context": tls.context, "auth_require_tls": False}
        with mail_server(authenticator=check, **secured) as mailbox:
            url = mailbox.url(start="mailtos://ada:secret@") + f"&mode={mode}"
            with pytest.raises(Undelivered, match="certificate"):
                await send(url, mailbox, webhook_ca=None)
            with pytest.raises(Undelivered, match="password"):
                await send(url.replace("secret", "wrong"), mailbox)
            await send(url, mailbox)
        [message] = mailbox.messages
        assert mailbox.recipients == [["ada@example.org"]] and "Bcc" not in message
        assert message["Subject"].replace("\u200b", "") == " ".join(LOUD.split())
        assert message.get_content_type() == "text/plain"
        assert all(part in message.get_content() for part in ("*bold*", LINK, "Feed: Bird News", "Why: owl, prey"))

    async def test_it_goes_to_all_recipients_or_none_and_never_drops_tls(self, send):
        with mail_server() as mailbox:
            with pytest.raises(Undelivered, match="does not offer"):
                await send(mailbox.url(start="mailtos://"), mailbox)
            url = mailbox.url("ada@example.org,bo@example.org")
            mailbox.unknown = {"bo@example.org"}
            with pytest.raises(Undelivered, match=r"^the mail server refused a recipient \(550\)$"):
                await send(url, mailbox)
            mailbox.unknown = set()
            await send(url, mailbox)
        assert mailbox.recipients == [["ada@example.org", "bo@example.org"]]

    @pytest.mark.parametrize("url", ["mailto://ada:secret@mail.example", "ntfy://ntfy.example/secret"])
    async def test_a_server_that_drips_is_hung_up_on(self, send, url):
        hung_up = asyncio.Event()

        async def drip(reader, writer):
            writer.write(b"HTTP/1.1 200 OK\r\nX: " if url.startswith("ntfy") else b"220-")
            while not writer.is_closing():
                writer.write(b"x")
                await asyncio.sleep(0.05)
            hung_up.set()

        async with await asyncio.start_server(drip, "127.0.0.1") as listener:
            with pytest.raises(Undelivered, match=r"within 0\.5 seconds"):
                await send(url, SimpleNamespace(port=listener.sockets[0].getsockname()[1]), webhook_seconds=0.5)
            await asyncio.wait_for(hung_up.wait(), 30)


@settings(max_examples=30)
@given(st.sampled_from("a*@鳥🦉"), st.integers(1, 512), st.integers(0, 2000), st.integers(1, 20))
def test_what_is_said_to_fit_a_message_does(letter, title, link, count):
    item = delivered(title=letter * title, source=letter * 128, url="https://example.org/" + "a" * link)
    for service, most in [("discord", 2000), ("ntfy", 4096), ("telegram", 4096)]:
        taken = wording.fitting(service, [Notification.model_validate_json(item.notification)] * count)
        text = wording.text_of(service, letter * 64, events.digest("s", [item] * taken))
        assert len(f"{text.heading}\r\n{text.body}".encode()) <= most
        assert text.body.count("Why: ") == taken


async def test_a_destination_gets_ten_messages_then_one_a_minute_and_at_most_240_a_day(monkeypatch):
    clock = [time.monotonic()]

    async def sleep(seconds):
        clock.append(clock[-1] + seconds)

    monkeypatch.setattr(allowances, "time", SimpleNamespace(monotonic=lambda: clock[-1]))
    monkeypatch.setattr(pace, "asyncio", SimpleNamespace(sleep=sleep, Lock=asyncio.Lock))
    shared = pace.Pace()
    for _ in range(300):
        await shared.turn("phone")
    sent = [round(moment - clock[0]) for moment in clock[1:]]
    gaps = [later - earlier for earlier, later in pairwise(sent)]
    assert gaps[:9] == [2] * 9 and gaps[10:40] == [60] * 30
    assert sum(moment <= 86_400 for moment in sent) == 240
    await shared.turn("another")
    assert clock[-1] == clock[-2]


@pytest.mark.parametrize(
    ("clock", "since", "due"),
    [
        ("08:00", "2026-01-10T07:59+01:00", "2026-01-10T08:00+01:00"),
        ("08:00", "2026-03-28T08:01+01:00", "2026-03-29T08:00+02:00"),
        ("08:00", "2026-10-24T08:01+02:00", "2026-10-25T08:00+01:00"),
        ("02:30", "2026-03-29T01:00+01:00", "2026-03-29T03:30+02:00"),
        ("02:30", "2026-10-25T01:00+02:00", "2026-10-25T02:30+02:00"),
        ("02:30", "2026-10-25T02:10+01:00", "2026-10-26T02:30+01:00"),
        ("0:15", "2026-06-30T23:30+00:00", "2026-07-02T00:15+02:00"),
    ],
)
def test_a_daily_digest_keeps_to_the_clocks_of_its_zone(clock, since, due):
    target = subscription("ntfy://secret", digest_time=clock, zone="Europe/Berlin").deliver
    start, end = (1000 * datetime.fromisoformat(each).timestamp() for each in (since, due))
    assert digests.due_at(target, start) == end
