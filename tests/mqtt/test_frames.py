import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import topic_matches_sub

from likewire import limits
from likewire.errors import InputError
from likewire_services.mqtt.bindings import Bindings, overlap
from likewire_services.mqtt.broker import Broker
from likewire_services.mqtt.uplinks import read_uplink
from support.mqtt import EUI, NOON, chirpstack, things_stack

OLD = "a" * 16
NEW = "b" * 16
BINDINGS = Bindings.parse([f"old/#={OLD}", f"$share/bridges/new/+={NEW}"], ["chirpstack"], [f"10={OLD}", f"11={NEW}"])
WRITERS = st.sampled_from([chirpstack, things_stack])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


def places(value):
    for key, inner in value.items():
        yield value, key
        yield from places(inner) if isinstance(inner, dict) else ()


@given(WRITERS, st.binary(max_size=242), st.integers(0, 2**32 - 1), st.integers(0, 255), st.integers(0, 10**8))
def test_an_uplink_reads_back_even_with_its_zeros_left_out(write, payload, counter, port, seconds):
    uplink = read_uplink(write(payload, counter, port=port, seconds=seconds)[1])
    assert (uplink.device, uplink.counter, uplink.port, uplink.payload) == (EUI, counter, port, payload)
    assert uplink.received_at == pytest.approx(NOON.timestamp() + seconds, abs=1e-3)


@given(WRITERS, st.data(), VALUES)
def test_an_uplink_with_any_field_spoilt_is_a_sound_frame_or_refused(write, data, value):
    envelope = json.loads(write(b"code", 5)[1])
    holder, key = data.draw(st.sampled_from(list(places(envelope))))
    holder[key] = value
    try:
        frame = BINDINGS.frame(chirpstack(b"", 0)[0], json.dumps(envelope).encode())
    except InputError as error:
        assert str(error)
    else:
        assert all(0 < len(code) <= 20 for code in frame.codes)
        assert 0 < len(frame.source.encode()) <= limits.SOURCE_BYTES.most


@given(st.binary() | VALUES.map(lambda value: json.dumps(value).encode()) | st.just(b"[" * 100_000))
def test_what_is_no_uplink_is_refused(envelope):
    with pytest.raises(InputError):
        read_uplink(envelope)


def test_a_device_with_no_eui_goes_by_its_application_and_name():
    for eui in (None, "0" * 16):
        assert read_uplink(things_stack(b"code", 1, eui=eui)[1]).device == "boats/buoy"


def test_a_payload_that_is_still_encrypted_is_refused():
    envelope = json.loads(chirpstack(b"code", 1)[1]) | {"joinServerContext": {"sessionKeyId": "01"}}
    with pytest.raises(InputError, match="encrypted"):
        read_uplink(json.dumps(envelope).encode())


def test_each_topic_and_port_has_its_model_and_the_rest_are_refused():
    bound = [("old/a/b", b"code"), ("new/a", b"code"), chirpstack(b"code", 1), chirpstack(b"code", 1, port=11)]
    assert [BINDINGS.frame(*message).model for message in bound] == [OLD, NEW, OLD, NEW]
    for message in [("new/a/b", b"code"), chirpstack(b"code", 1, port=12), things_stack(b"code", 1)]:
        with pytest.raises(InputError) as refusal:
            BINDINGS.frame(*message)
        assert refusal.value.code == "unbound_frame"


def test_long_topics_stay_apart_as_sources():
    sources = {BINDINGS.frame(f"old/{'é' * 200}{end}", b"code").source for end in "ab"}
    assert len(sources) == 2 and all(len(each.encode()) <= limits.SOURCE_BYTES.most for each in sources)


def levels(*choices):
    return st.lists(st.sampled_from(choices), min_size=1, max_size=3).map("/".join).filter(bool)


@given(levels("a", "$s", "", "+"), st.sampled_from(["", "/#"]), levels("a", "b", "$s", ""))
def test_filters_match_as_pahos_do(start, end, topic):
    assert overlap(start + end, topic) == overlap(topic, start + end) == topic_matches_sub(start + end, topic)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"topics": ["codes/#"]},
        {"topics": ["codes/#=current"]},
        {"topics": [f"codes/#/more={OLD}"]},
        {"topics": [f"codes/a+={OLD}"]},
        {"topics": [f"codes#={OLD}"]},
        {"topics": [f"#/#={OLD}"]},
        {"topics": [f"codes/+={OLD}", f"+/pier={NEW}"]},
        {"topics": [f"codes={OLD}", f"codes={NEW}"]},
        {"topics": [f"#={OLD}"], "uplinks": ["chirpstack"], "ports": [f"1={OLD}"]},
        {"uplinks": ["chirpstack"]},
        {"uplinks": ["chirpstack"], "ports": [f"0={OLD}"]},
    ],
)
def test_bindings_that_leave_a_model_in_doubt_are_refused(options):
    with pytest.raises(InputError) as refusal:
        Bindings.parse(**options)
    assert refusal.value.code == "invalid_binding"


def test_a_brokers_address_may_hold_the_user_that_the_things_stack_wants():
    for user in ("boats@ttn", "boats%40ttn"):
        assert Broker.parse(f"mqtt://{user}:p%2Fw@broker.example") == Broker("broker.example", 1883, "boats@ttn", "p/w")


@given(st.sampled_from(["", "mqtt://", "mqtt://user:hunter2@", "http://user:hunter2@"]), st.text())
def test_any_broker_address_is_read_or_refused_and_its_password_not_shown(start, rest):
    try:
        broker = Broker.parse(start + rest)
    except InputError as error:
        assert "hunter2" not in str(error)
    else:
        assert broker.host and 0 < broker.port < 65536


@given(st.lists(st.binary(min_size=1, max_size=20), min_size=1, max_size=5))
def test_a_batch_gives_its_codes_and_is_refused_if_it_is_cut_or_goes_on(codes):
    batch = b"\xb1" + b"".join(bytes([len(code)]) + code for code in codes)
    padded = batch.ljust(21, b"\0")
    assert BINDINGS.frame("old/a", padded).codes == codes
    for wrong in (padded + b"\0", batch + b"\x14" + bytes(19), batch + b"\x15" + bytes(21)):
        with pytest.raises(InputError):
            BINDINGS.frame("old/a", wrong)
