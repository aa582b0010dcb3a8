"""A body within the limit on bytes can still hold a million faults."""

import tracemalloc

import pytest

from likewire.errors import InputError
from likewire.messages import requests
from likewire.messages.batch import Batch

MANY = 30_000
UNKNOWN = {f"field{number}": 1 for number in range(MANY)}


@pytest.mark.parametrize(
    ("kind", "body", "named"),
    [
        *((requests.Examples, {name: [1] * MANY}, name) for name in ("texts", "unlike", "keywords", "disabled")),
        (requests.NewToken, {"principal": "p", "roles": [1] * MANY}, "roles"),
        (Batch, {"ids": b"", "versions": [""] * MANY}, "versions"),
        (requests.Activation, {"id": "a", **UNKNOWN}, "faults"),
        (requests.Withdrawals, {"items": [{"id": "a", **UNKNOWN}]}, "faults"),
    ],
)
def test_a_body_full_of_faults_is_refused_in_little_memory(kind, body, named):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=named):
            kind.checked(body)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


def test_a_profile_that_could_not_be_passed_to_another_service_is_refused():
    with pytest.raises(InputError, match="too large a number"):
        requests.Trial.checked({"profile": {"format": 10**30}})
