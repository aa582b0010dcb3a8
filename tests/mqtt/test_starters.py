"""A code does not name its model, so each starter must refuse the other's."""

import pytest

import likewire
from support import toy
from support.general import ERUPTION, RATES, VOLCANO, subscribe
from support.mqtt import EUI, bridged, chirpstack, mosquitto
from support.servers import embedded
from support.waits import until

pytestmark = pytest.mark.server


def test_each_starter_is_read_on_its_own_topic_and_refused_on_the_others(tmp_path):
    old = likewire.Model.starter(version=1)
    new = likewire.Model.starter()
    small = likewire.Model.starter(budget=11)
    texts = [ERUPTION, "Lava", *(toy.text(topic, seed) for topic in toy.TOPICS for seed in range(5))]
    misplaced = [("old/upgraded", code) for model in (new, small) for code in model.encode_many(texts)]
    misplaced += [("new/not-upgraded", code) for code in old.encode_many(texts)]
    options = [f"--topic=old/+={old.id}", f"--topic=new/+={new.id}", f"--port=10={small.id}", "--uplinks=chirpstack"]
    with embedded(tmp_path / "server") as server, mosquitto(tmp_path) as broker:
        server.push(old)
        server.push(small)
        subscription = subscribe(server, [VOLCANO])
        with bridged(tmp_path, broker.url, server.as_("radio", "publisher"), *options) as bridge:
            broker.publish(*misplaced)
            assert len(bridge.wait_for("refused", len(misplaced))) == len(misplaced)
            for counter, text in enumerate((RATES, ERUPTION)):
                frame = small.encode(text)
                assert len(frame) <= 11
                broker.publish(("old/a", old.encode(text)), ("new/a", new.encode(text)), chirpstack(frame, counter))
            bridge.wait_for("published", 6)
        until(lambda: len(server.feed(subscription)) >= 3)
        heard = sorted((each["source"], each["model"]) for each in server.feed(subscription))
        assert heard == [(EUI, small.id), ("new/a", new.id), ("old/a", old.id)]
