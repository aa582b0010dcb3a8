from contextlib import closing

import pytest

from likewire_services.mqtt.bindings import Bindings
from likewire_services.mqtt.connection import Packet
from likewire_services.mqtt.spool import Spool
from support.mqtt import chirpstack, things_stack

MODEL = "a" * 16
BINDINGS = Bindings.parse([f"codes/#={MODEL}"], ["chirpstack", "things-stack"], [f"10={MODEL}"])


@pytest.fixture
def ids(tmp_path):
    """Takes packets in a spool that is opened anew each time, and gives the ids that it would publish."""

    def take(*packets, name="spool", new_session=False):
        with closing(Spool(tmp_path / name)) as spool:
            if new_session:
                spool.forget_receipts()
            assert spool.take([Packet(*packet) for packet in packets], BINDINGS) == []
            spool.drop(items := spool.waiting(MODEL, 100))
            return {item.id for item in items}

    return take


def test_equal_bare_codes_are_two_documents_even_under_one_packet_number(ids):
    assert len(ids(("codes/a", b"x", 1), ("codes/a", b"x", 2), ("codes/a", b"x", 1), ("codes/a", b"x"))) == 4


def test_only_the_brokers_repeat_of_a_packet_that_was_kept_is_dropped(ids):
    assert ids(("codes/a", b"x", 1))
    assert not ids(("codes/a", b"x", 1, True))
    assert ids(("codes/a", b"x", 2, True))  # its first sending was lost on the way
    assert ids(("codes/a", b"y", 2, True))
    assert ids(("codes/a", b"x", 1, True), new_session=True)


def test_a_retained_copy_is_no_new_document(ids):
    assert not ids(("codes/a", b"x", 1, False, True))


@pytest.mark.parametrize("uplink", [chirpstack, things_stack])
def test_one_frame_keeps_one_id_through_any_gateway_in_any_order(ids, uplink):
    first = ids(uplink(b"x", 5, seconds=10))
    assert ids(uplink(b"x", 5, seconds=13, gateway="far"), uplink(b"x", 5, seconds=9, gateway="near")) == first
    assert ids(uplink(b"x", 5, seconds=10), name="another bridge") == first


@pytest.mark.parametrize(("uplink", "rejoined"), [(chirpstack, {"address": "0f"}), (things_stack, {"session": "AA=="})])
def test_a_counter_that_resets_loses_nothing(ids, uplink, rejoined):
    frames = [
        uplink(b"x", 0),
        uplink(b"x", 1, seconds=1),
        uplink(b"y", 0, seconds=2),
        uplink(b"x", 0, seconds=3, **rejoined),
        uplink(b"x", 0, seconds=61),
        uplink(b"x", 0, eui="0" * 15 + "2"),
    ]
    assert len(ids(*frames)) == len(frames)


def test_each_code_of_a_batch_is_a_document_and_keeps_its_id_through_any_gateway(ids):
    batch = b"\xb1\x01x\x01x\x02yz".ljust(21, b"\0")
    first = ids(chirpstack(batch, 5))
    assert len(first) == 3
    assert ids(chirpstack(batch, 5, gateway="far")) == first
