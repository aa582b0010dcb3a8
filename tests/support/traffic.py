"""Steady publishing with open streams, and the check that nothing was lost, repeated or reordered."""

import itertools
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache

import httpx
from aiokafka.partitioner import murmur2

import likewire
from support import toy
from support.servers import Caller
from support.waits import until

INTERESTS = ("sport/sailing", "home/baking", "science/space")
PARTITIONS = 3
_PAUSE = 0.2


def publishers(operator):
    """A publisher for each partition."""
    space = operator.call("GET", "/v1/whoami", 200)["space"]
    names = {}
    for name in (f"publisher-{number}" for number in range(100)):
        names.setdefault((murmur2(f"{space}/{name}".encode()) & 0x7FFFFFFF) % PARTITIONS, name)
    return [operator.as_(name, "publisher") for name in names.values()]


@cache
def pool():
    return [text for topic in toy.TOPICS for text in toy.texts(topic, 40, first=3000)]


@cache
def profile(topic):
    return toy.model().profile(toy.texts(topic, 5))


@cache
def hits(topic, model):
    """Brute force: every text of the pool against one profile. No service, archive or cursor has a part in this."""
    bound = likewire.Profile.from_dict(profile(topic).to_dict(), model)
    return set(itertools.compress(pool(), bound.matches(model.encode_many(pool()))))


@contextmanager
def riding_out_outages():
    """A lost connection or a 503. Any other refusal fails the test."""
    try:
        yield
    except httpx.TransportError:
        pass
    except AssertionError as error:
        if not re.search(r'"status": ?503', str(error)):
            raise


def patiently(call):
    def attempt():
        with riding_out_outages():
            return [call()]

    return until(attempt)[0]


class Stream:
    """A reader as the docs describe one: whenever the stream ends, it comes back with its last id."""

    def __init__(self, operator, topic):
        self.topic = topic
        self.subscription = patiently(lambda: operator.subscribe(profile(topic)))
        self.caller = Caller(operator.url, operator.token)
        self.received = []
        self.arrivals = {}

    def read(self, stopping):
        cursor = None
        while not stopping.is_set():
            with riding_out_outages(), self.caller.events(self.subscription, cursor) as events:
                for event in events:
                    assert "event" not in event, event
                    cursor = event["id"]
                    if notification := event.get("data"):
                        self.received.append(notification)
                        self.arrivals.setdefault(notification["document"], time.monotonic())
                    if stopping.is_set():
                        return
            time.sleep(_PAUSE)


class Traffic:
    """Each sender takes `{id: text}` and returns the model that encoded them. It is called again until it succeeds."""

    def __init__(self, operator, texts):
        self.operator = operator
        self.model = operator.model
        self._texts = texts
        self.streams = [Stream(operator, topic) for topic in INTERESTS]
        self.batches = {}  # by sender: when each was first tried and when acknowledged, its model, its texts
        self.sent = threading.Event()  # set to end the senders
        self.read = threading.Event()  # and the readers
        self.workers = []

    def codes_of(self, publisher):
        def send(texts):
            publisher.publish(texts, model := self.model)
            return model

        return send

    def texts_of(self, publisher):
        def send(texts):
            publisher.call(
                "POST", "/v1/documents", 202, json={"items": [{"id": i, "text": t} for i, t in texts.items()]}
            )
            return self.operator.model

        return send

    def publish(self, name, send):
        rng = random.Random(name)
        ids = (f"{name}/{number}" for number in itertools.count())
        while not self.sent.wait(_PAUSE):
            texts = {next(ids): text for text in rng.choices(self._texts, k=8)}
            tried = time.monotonic()
            while not self.read.is_set():
                with riding_out_outages():
                    model = send(texts)
                    self.batches[name].append((tried, time.monotonic(), model, texts))
                    break
                time.sleep(_PAUSE)

    def _until(self, condition):
        def holds():
            for worker in self.workers:
                if worker.done():
                    worker.result()
            return condition()

        until(holds, pause=_PAUSE)

    def flows(self):
        """Wait until something that each sender begins to send after now has reached each stream."""
        now = time.monotonic()

        def later(name):
            return {id_ for tried, _, _, texts in list(self.batches[name]) if tried > now for id_ in texts}

        self._until(lambda: all(later(name) & set(s.arrivals) for name in self.batches for s in self.streams))

    def _expected(self, stream, name):
        batches = self.batches[name]
        return [
            id_ for _, _, model, texts in batches for id_, text in texts.items() if text in hits(stream.topic, model)
        ]

    def check(self):
        for stream in self.streams:
            expected = {name: self._expected(stream, name) for name in self.batches}
            assert all(expected.values())
            feed = patiently(lambda stream=stream: self.operator.feed(stream.subscription))
            assert _by_sender(feed) == expected
            last = {ids[-1] for ids in expected.values()}
            self._until(lambda stream=stream, last=last: last <= set(stream.arrivals))
            assert _by_sender(stream.received) == expected

    def figures(self):
        batches = [batch for sent in self.batches.values() for batch in sent]
        acknowledged = {id_: at for _, at, _, texts in batches for id_ in texts}
        delays = [at - acknowledged[id_] for stream in self.streams for id_, at in stream.arrivals.items()]
        return (
            f"{len(acknowledged)} documents, {len(delays)} notifications; longest wait for a 202 "
            f"{max(at - tried for tried, at, _, _ in batches):.1f} s, and from it to a stream {max(delays):.1f} s"
        )


def _by_sender(notifications):
    ids = {}
    for notification in notifications:
        ids.setdefault(notification["document"].partition("/")[0], []).append(notification["document"])
    return ids


@contextmanager
def steady(operator, senders=None, texts=None):
    """Traffic flows before the block and again after it. Then every stream and feed must equal a brute-force match.

    By default one publisher sends texts and two send codes, of `traffic.model`; `pytest -rP` shows the longest waits.
    """
    traffic = Traffic(operator, texts or pool())
    if senders is None:
        one, two, three = publishers(operator)
        senders = {"texts": traffic.texts_of(one), "codes": traffic.codes_of(two), "more": traffic.codes_of(three)}
    traffic.batches = {name: [] for name in senders}
    with ThreadPoolExecutor(len(senders) + len(traffic.streams)) as threads:
        try:
            sending = [threads.submit(traffic.publish, name, send) for name, send in senders.items()]
            traffic.workers = [*sending, *(threads.submit(stream.read, traffic.read) for stream in traffic.streams)]
            traffic.flows()
            yield traffic
            traffic.flows()
            traffic.sent.set()
            for sender in sending:
                sender.result()
            traffic.check()
            print(traffic.figures())
        finally:
            traffic.sent.set()
            traffic.read.set()
            for stream in traffic.streams:  # which ends its stream
                with suppress(httpx.TransportError):
                    operator.http.delete(f"/v1/subscriptions/{stream.subscription}")
