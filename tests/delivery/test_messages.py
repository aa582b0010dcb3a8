import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire.messages.delivery import Target
from likewire_services.notifier.pushing import events, ranges
from likewire_services.notifier.pushing.pusher import pause_after
from likewire_services.notifier.pushing.webhooks import signature
from likewire_services.notifier.reader import Delivery, Page
from likewire_services.notifier.sockets import read_greeting
from likewire_services.runtime.destinations import kafka_topic, mqtt_topic
from likewire_services.runtime.settings import Settings
from likewire_services.storage import log
from likewire_services.storage.sqlite.logs import open_sqlite
from likewire_services.storage.table import Table
from support.backends import running

SETTINGS = Settings()
TARGET = Target(to="mqtt", id="target", changed_at=0)
NAMES = st.text("a2e_.@+ -é", min_size=1, max_size=4).map("x{}".format)


def subscription(id_="s", space="default", principal="ada", deliver=TARGET):
    fields = {"created_at": 0, "profile": b"", "model": "m", "interests": []}
    return Subscription(id=id_, space=space, principal=principal, deliver=deliver, **fields)


def notified(id_, revision=1, cursor="c", **others):
    fields = {"cursor": cursor, "id": id_, "revision": revision, "published_at": "2026-06-01T12:00:00.000Z", **others}
    return Delivery(cursor.encode(), json.dumps(fields).encode())


def test_the_signature_agrees_with_the_standards_test_vector():
    signed = ("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, b'{"test": 2432232314}')
    assert (
        signature("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", *signed)
        == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
    )


def test_a_message_id_follows_the_subscription_document_and_revision_alone():
    first = events.notification("s", notified("a")).id
    assert events.notification("s", notified("a", cursor="elsewhere")).id == first
    others = [("t", notified("a")), ("s", notified("b")), ("s", notified("a", 2))]
    assert len({first, *(events.notification(*other).id for other in others)}) == 4


def test_a_digests_id_follows_what_it_holds_in_any_order():
    a = notified("a")
    b = notified("b")
    assert events.digest("s", [a, b]).id == events.digest("s", [b, a]).id != events.digest("s", [a]).id


async def test_a_digest_is_cut_before_it_outgrows_a_megabyte():
    class Feeds:
        async def page(self, *_):
            return Page([notified(str(n), cursor=f"c{n}", url="u" * 2000) for n in range(1000)], "end", gap=False)

    page = await ranges.read_digest(Feeds(), subscription(), "start")
    assert ranges.is_full(page) and len(events.digest("s", page.deliveries).body) < 1_000_000
    assert page.cursor == f"c{len(page.deliveries) - 1}"


def test_pauses_double_up_to_the_longest_unless_the_receiver_asks_for_more():
    for failures, most in [(1, 1), (2, 2), (5, 16), (11, 600), (10**6, 600)]:
        assert 0.75 * most <= pause_after(failures, 600) <= most
    assert (pause_after(1, 600, asked=90), pause_after(1, 600, asked=1e9)) == (90, 3600)


@given(st.lists(st.tuples(NAMES, NAMES), min_size=2, max_size=30, unique=True))
def test_no_two_principals_share_a_topic_and_none_is_one_of_our_logs(owners):
    subscriptions = [subscription("s", *owner) for owner in owners]
    for name, form in [(kafka_topic, r"likewire\.out(\.[\w-]+){2}"), (mqtt_topic, r"likewire/out(/[^/+#]+){2}/s")]:
        topics = {name(SETTINGS, each) for each in subscriptions}
        assert len(topics) == len(owners)
        assert all(re.fullmatch(form, topic, re.ASCII) for topic in topics)
    assert not any("." in spec.name for spec in log.ALL_LOGS)


@pytest.mark.parametrize(
    "body",
    [
        {"to": "webhook", "url": "https://hooks.example/", "secret": "whsec_dG9vIHNob3J0"},
        {"to": "webhook"},
        {"to": "apprise"},
        {"to": "apprise", "url": "ntfy://dG9v", "headers": {"X-Key": "1"}},
        {"to": "webhook", "url": "https://hooks.example/", "headers": {"X-Key": "dG9v\r\nX-More: 1"}},
        {"to": "webhook", "url": "https://hooks.example/", "headers": {"Bearer dG9v": ""}},
        {"to": "webhook", "url": "https://hooks.example/", "headers": {"HOST": "dG9v"}},
        {"to": "webhook", "url": "https://hooks.example/", "headers": {"Webhook-Signature": "dG9v"}},
        {"to": "webhook", "url": "https://hooks.example/", "headers": {"X-Key": "dG9v" * 3000}},
        {"to": "kafka", "digest_time": "24:00", "zone": "UTC"},
        {"to": "kafka", "digest_time": "08:00"},
        {"to": "kafka", "digest_time": "08:00", "zone": "UTC", "digest_seconds": 5},
        {"to": "mqtt", "url": "mqtt://broker.example"},
        {"to": "mqtt", "topic": "news/#"},
        {"to": "mqtt", "topic": "news\n"},
        {"to": "kafka", "topic": "likewire.tokens"},
        {"to": "kafka", "digest_seconds": 0},
    ],
)
def test_a_target_that_cannot_work_is_refused_without_repeating_it(body):
    with pytest.raises(InputError) as refusal:
        Target.checked({**body, "id": "target", "changed_at": 0})
    assert "dG9v" not in str(refusal.value)


@given(st.binary() | st.dictionaries(st.sampled_from(["token", "after", "x"]), st.text() | st.none()).map(json.dumps))
def test_any_greeting_is_read_or_clearly_refused(message):
    try:
        assert read_greeting(message).token == json.loads(message)["token"]
    except InputError as error:
        assert error.code == "malformed_body"


async def test_those_that_push_are_found_without_reading_the_others(tmp_path):
    async with open_sqlite(tmp_path, 60) as logs:
        table = Table(logs, log.SUBSCRIPTIONS, Subscription)
        async with running(table.run()):
            for number in range(200):
                await table.put(subscription(str(number), deliver=TARGET if number in (7, 8, 9) else None))
            await table.put(subscription("8", deliver=None))
            await table.delete("9")
            steps = []
            table._database.set_progress_handler(lambda: steps.append(1), 1)
            assert table.flagged() == ["7"]
            assert len(steps) < 50  # of SQLite's machine; a scan takes several for each row
