"""Each quota refuses by name, spares other principals, and is given back."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from websockets.asyncio.client import connect

from likewire.client.asynchronous import AsyncClient
from likewire.client.publishing import Publication
from likewire.messages.control import Token
from likewire_services.http.quotas import Claim, OverQuota, Quotas
from likewire_services.runtime import metrics
from likewire_services.runtime.settings import Settings
from support import toy
from support.in_process import TOKEN, serving
from support.waits import eventually


async def another(http, principal="other"):
    body = {"principal": principal, "roles": ["publisher", "subscriber"]}
    return {"Authorization": f"Bearer {(await http.post('/v1/tokens', json=body)).json()['token']}"}


def refusal(answer):
    body = answer.json()
    assert f"LIKEWIRE_{body['quota'].upper()}" in body["detail"]
    assert ("Retry-After" in answer.headers) == (answer.status_code == 429)
    return answer.status_code, body["quota"]


@asynccontextmanager
async def sent_by_hand(http, request):
    _, writer = await asyncio.open_connection(http.base_url.host, http.base_url.port)
    try:
        writer.write(request.replace("\n", f"\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\n", 1).encode())
        yield
    finally:
        writer.close()


def held(process):
    return process.public.state.access.quotas.requests


async def test_stored_subscriptions_and_open_readers(tmp_path):
    settings = {"quota_subscriptions": 4, "quota_subscription_bytes": 30_000, "quota_readers": 2}
    async with serving(tmp_path, **settings) as (process, http, first), AsyncExitStack() as stack:
        other = await another(http)
        body = {"texts": toy.texts("sport/sailing", 1)}
        made = await asyncio.gather(*(http.post("/v1/subscriptions", json=body) for _ in range(6)))
        assert [refusal(each) for each in made if each.status_code != 201] == [(413, "quota_subscriptions")] * 3
        assert (await http.put(f"/v1/subscriptions/{first}", json=body)).status_code == 200
        await http.delete(f"/v1/subscriptions/{next(each for each in made if each.is_success).json()['id']}")
        keyed = {"json": body, "headers": {"Idempotency-Key": "k"}}
        assert [(await http.post("/v1/subscriptions", **keyed)).status_code for _ in range(2)] == [201, 201]

        large = {"texts": [text for topic in toy.TOPICS for text in toy.texts(topic, 200 // len(toy.TOPICS))]}
        made = [await http.post("/v1/subscriptions", json=large, headers=other) for _ in range(3)]
        assert (made[0].status_code, refusal(made[-1])) == (201, (413, "quota_subscription_bytes"))

        events = f"/v1/subscriptions/{first}/events"
        url = f"ws://127.0.0.1:{http.base_url.port}/v1/subscriptions/{first}/socket"
        options = {"additional_headers": {"Authorization": f"Bearer {TOKEN}"}, "proxy": None}
        await (await stack.enter_async_context(connect(url, **options))).recv()
        async with http.stream("GET", events) as stream:
            assert stream.status_code == 200
            assert refusal(await http.get(events)) == (429, "quota_readers")
            async with connect(url, **options) as socket:
                said = json.loads(await socket.recv())
                await socket.wait_closed()
                assert (socket.close_code, said["quota"], said["retry_after"]) == (4429, "quota_readers", 5)
            async with http.stream("GET", f"/v1/subscriptions/{made[0].json()['id']}/events", headers=other) as theirs:
                assert theirs.status_code == 200
        await eventually(lambda: process.public.state.access.quotas._readers == {("default", "operator"): 1})


async def test_requests_under_way_and_those_that_hang_up(tmp_path):
    async with serving(tmp_path, quota_requests=2, quota_body_bytes=1000) as (process, http, _):
        other = await another(http)
        withdrawal = {"items": [{"id": "x" * 200}]}
        async with sent_by_hand(http, "POST /v1/codes HTTP/1.1\nContent-Length: 900\r\n\r\n"):
            await eventually(lambda: held(process))
            assert refusal(await http.post("/v1/withdrawals", json=withdrawal)) == (429, "quota_body_bytes")
            hang_ups = metrics.HANG_UPS._value.get()
            async with sent_by_hand(http, "GET /v1/codes?after=now&wait=50 HTTP/1.1\n\r\n"):
                await eventually(lambda: 2 in held(process).values())
                assert refusal(await http.get("/v1/whoami")) == (429, "quota_requests")
                assert (await http.post("/v1/withdrawals", json=withdrawal, headers=other)).status_code == 202
        async with asyncio.timeout(20):  # well before the wait of 50 seconds would end
            await eventually(lambda: not held(process))
        assert metrics.HANG_UPS._value.get() == hang_ups + 1
        alone = {"items": withdrawal["items"] * 10}
        assert (await http.post("/v1/withdrawals", json=alone)).status_code == 202


@pytest.mark.server
async def test_the_client_waits_out_the_rate_of_bytes_and_loses_nothing(tmp_path):
    documents = [Publication(f"{number:0200}", toy.text("sport/sailing", 1000)) for number in range(1001)]
    reasons = []
    async with (
        serving(tmp_path, quota_bytes_per_second=20_000) as (_, http, subscription),
        AsyncClient(str(http.base_url), TOKEN, cache=tmp_path, on_retry=lambda why, _: reasons.append(why)) as client,
    ):
        await client.model()
        await asyncio.sleep(0.6)  # pays for the fixture's subscription
        await client.publish(documents)
        first = (await http.get(f"/v1/subscriptions/{subscription}/feed?limit=1000")).json()
        rest = (await http.get(f"/v1/subscriptions/{subscription}/feed", params={"after": first["cursor"]})).json()
    assert [item["document"] for item in first["items"] + rest["items"]] == [each.id for each in documents]
    assert reasons and all("LIKEWIRE_QUOTA_BYTES_PER_SECOND" in reason for reason in reasons)


def test_more_principals_give_a_space_no_more_than_its_own_quota():
    def caller(principal, space="a"):
        return Token(id=principal, sha256=b"", principal=principal, roles=[], space=space, created_at=0)

    quotas = Quotas(Settings(quota_body_bytes=100, quota_space_factor=2))
    claims = [Claim(quotas, caller(name)) for name in "xyz"]
    for claim in claims[:2]:
        claim.cover(100, metered=True)
    with pytest.raises(OverQuota, match=r"200 bytes .* for a space"):
        claims[2].cover(100, metered=True)
    Claim(quotas, caller("z", "b")).cover(100, metered=True)
    claims[0].release()
    claims[2].cover(100, metered=True)
