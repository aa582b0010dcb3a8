from contextlib import suppress

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from likewire.errors import InputError
from likewire.messages.matches import MATCH, pack_matches, unpack_matches
from likewire.messages.packing import pack

MATCHES = st.lists(st.tuples(st.integers(0, 1 << 53), st.integers(0, 255), st.integers(0, (1 << 63) - 1)), min_size=1)
SMALL = st.integers(-2, 9)


@given(MATCHES)
def test_matches_make_the_round_trip_in_any_order(matches):
    assert unpack_matches(pack_matches(np.array(matches, MATCH))).tolist() == matches


@given(MATCHES, st.data())
def test_damaged_matches_are_read_or_refused_and_nothing_else(matches, data):
    packed = bytearray(pack_matches(np.array(matches, MATCH)))
    packed[data.draw(st.integers(0, len(packed) - 1))] = data.draw(st.integers(0, 255))
    made_up = data.draw(st.tuples(SMALL, SMALL, st.lists(SMALL), st.lists(SMALL, max_size=5), st.binary()))
    for each in (bytes(packed), pack(made_up)):
        with suppress(InputError):
            assert unpack_matches(each).dtype == MATCH
