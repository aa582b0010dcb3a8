import pytest

from support.mqtt import EUI, bridged, chirpstack, mosquitto, things_stack
from support.waits import until

pytestmark = pytest.mark.server


def test_each_frame_at_the_broker_notifies_once_and_bad_ones_block_nothing(space, sailing, boats, tmp_path):
    model = space.model
    subscription = space.subscribe(sailing)
    one, two = model.encode_many(boats[:2])
    malformed = b"\xff" * 20
    assert model.faults([malformed])
    options = [f"--topic=codes/+={model.id}", f"--port=10={model.id}", "--uplinks=chirpstack", "--uplinks=things-stack"]
    other = "70b3d57ed0000002"
    with (
        mosquitto(tmp_path) as broker,
        bridged(tmp_path, broker.url, space.as_("radio", "publisher"), *options) as bridge,
    ):
        broker.publish(
            ("codes/pier", one),
            ("codes/pier", malformed),
            ("codes/pier", one),  # another document
            ("codes/pier", b"a payload that is far too long to be a code"),
            chirpstack(one, 0),
            chirpstack(one, 0, seconds=0.4, gateway="0016c001f0000002"),  # the same frame
            chirpstack(two, 1, seconds=5, port=11),
            (chirpstack(two, 1)[0], b"{not json"),
            chirpstack(two, 0, seconds=20),  # the counter has reset
            chirpstack(one, 0, seconds=3600),  # and again, with the first code
            things_stack(one, 7, eui=other),
            things_stack(one, 7, eui=other, seconds=1, gateway="lighthouse"),
            ("codes/last", two),
        )
        broker.publish(("codes/unacknowledged", two), qos=0)
        refusals = bridge.wait_for("refused", 4)
        until(lambda: any(item["source"] == "codes/unacknowledged" for item in space.feed(subscription)))
    feed = space.feed(subscription)
    expected = [*["codes/pier"] * 2, *[EUI] * 3, other, "codes/last", "codes/unacknowledged"]
    assert [item["source"] for item in feed] == expected
    assert {item["publisher"] for item in feed} == {"radio"}
    assert len(refusals) == 4 and "port 11 is bound to no model" in {each["reason"] for each in refusals}
