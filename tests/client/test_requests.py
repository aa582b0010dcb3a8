import asyncio
import time
from email.utils import formatdate

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire import limits
from likewire.client import transport
from likewire.client.local import locate
from likewire.client.publishing import Publication, batches, publication_bytes
from likewire.client.transport import Refused, Unreachable

OK = httpx.Response(200, json={"id": "x", "items": []})


def problem(status, code, **more):
    return httpx.Response(status, json={"code": code, "detail": f"because {code}", **more})


@pytest.fixture
def pauses(monkeypatch):
    asked = []
    sleep = asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: asked.append(seconds) or sleep(0))
    return asked


def scripted(*answers, **options):
    """A client whose server gives these answers in turn, and the headers of each request."""
    answers = list(answers)
    seen = []

    def answer(request):
        seen.append(dict(request.headers))
        if isinstance(next_ := answers.pop(0), Exception):
            raise next_
        return next_

    return likewire.Client("http://127.0.0.1", "token", transport=httpx.MockTransport(answer), **options), seen


def test_outages_are_ridden_out_with_growing_pauses(pauses):
    client, _ = scripted(httpx.ConnectError("no"), httpx.ReadTimeout("no"), httpx.Response(502, text="<html>"), OK)
    with client:
        assert client.whoami()["id"] == "x"
    assert len(pauses) == 3 and pauses == sorted(pauses)


def test_a_sign_in_page_is_no_acknowledgement(pauses):
    client, seen = scripted(httpx.Response(200, html="Welcome"), httpx.Response(302, headers={"Location": "/in"}), OK)
    with client:
        client.withdraw(["doc"])
    assert len(seen) == 3


def test_retry_after_is_honoured_in_seconds_and_as_a_date(pauses):
    later = formatdate(time.time() + 40, usegmt=True)
    client, _ = scripted(*(httpx.Response(429, headers={"Retry-After": value}) for value in ("7", later)), OK)
    with client:
        client.whoami()
    assert 7 <= pauses[0] < 8 and 20 < pauses[1] < 41


def test_a_wait_longer_than_the_patience_fails_at_once(pauses):
    client, _ = scripted(httpx.Response(429, headers={"Retry-After": "600"}))
    with client, pytest.raises(Unreachable) as raised:
        client.whoami()
    assert (raised.value.retry_after, raised.value.maybe_landed, pauses) == (600, False, [])


@given(st.text() | st.integers().map(str))
def test_any_retry_after_is_a_number_of_seconds(value):
    assert transport.retry_after(value) >= 0


def test_a_refusal_is_not_retried_and_keeps_its_code_and_items():
    client, seen = scripted(problem(422, "malformed_code", items=[{"index": 3, "detail": "too long"}]))
    with client, pytest.raises(Refused, match="because malformed_code") as raised:
        client.request("POST", "/v1/codes")
    assert (raised.value.status, raised.value.code, raised.value.items) == (422, "malformed_code", {3: "too long"})
    assert len(seen) == 1


def test_only_a_request_that_may_have_landed_is_marked_as_a_retry(pauses):
    client, seen = scripted(httpx.ConnectError("no"), httpx.Response(429), httpx.ReadError("lost"), OK)
    with client:
        client.request("POST", "/v1/codes")
    assert ["likewire-retry" in headers for headers in seen] == [False, False, False, True]


def test_a_token_that_may_have_been_made_is_not_made_again(pauses):
    client, seen = scripted(httpx.ConnectError("no"), httpx.ReadError("lost"), OK)
    with client, pytest.raises(Unreachable):
        client.create_token("ann", ["publisher"])
    assert len(seen) == 2


def test_a_deletion_whose_answer_was_lost_succeeds(pauses):
    client, _ = scripted(httpx.ReadError("lost"), problem(404, "not_found"), problem(404, "not_found"))
    with client:
        client.unsubscribe("s")
        with pytest.raises(Refused):
            client.unsubscribe("s")


def test_the_blocking_client_has_every_method_of_the_asynchronous_one():
    assert {name for name in vars(likewire.AsyncClient) if name[0] != "_"} <= vars(likewire.Client).keys()


async def test_the_blocking_client_works_inside_a_running_loop():
    with scripted(OK)[0] as client:
        assert client.tokens() == []


def test_batches_fit_the_limits_and_keep_their_order():
    documents = [Publication(str(i), "x" * (limits.MIB if i < 9 else 1)) for i in range(2500)]
    cut = list(batches(documents, publication_bytes))
    assert [one for batch in cut for one in batch] == documents
    assert max(map(len, cut)) == limits.BATCH_ITEMS.most
    assert max(sum(map(publication_bytes, batch)) for batch in cut) < limits.BODY_BYTES.most


def test_the_local_token_goes_only_to_the_local_server(tmp_path, monkeypatch):
    monkeypatch.setenv("LIKEWIRE_DATA", str(tmp_path))
    (tmp_path / "url").write_text("http://127.0.0.1:5\n")
    (tmp_path / "operator-token").write_text("secret\n")
    assert locate() == locate("http://127.0.0.1:5/") == ("http://127.0.0.1:5", "secret")
    with pytest.raises(likewire.InputError, match="LIKEWIRE_TOKEN"):
        locate("http://127.0.0.1:6")
