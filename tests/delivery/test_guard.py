"""Every name here is resolved by a stub, and only ever to this test's own receiver."""

import socket
import ssl
from contextlib import aclosing
from ipaddress import ip_address

import pytest
from aiohttp.abc import AbstractResolver
from hypothesis import given
from hypothesis import strategies as st

from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire.messages.delivery import Target
from likewire_services.notifier.pushing.events import Event
from likewire_services.notifier.pushing.outlet import Undelivered
from likewire_services.notifier.pushing.webhooks import Webhooks
from likewire_services.runtime.destinations import Guard
from likewire_services.runtime.settings import Settings
from support.backends import certificate
from support.receivers import HANG, receiving

SECRET = "whsec_" + "A" * 32
GUARD = Guard(Settings())


class ToLoopback(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        return [{"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


@pytest.fixture
def receiver():
    with receiving() as running:
        yield running


async def post(url, **settings):
    target = Target(to="webhook", url=url, secret=SECRET, id="target", changed_at=0)
    async with aclosing(Webhooks(Settings(**settings), ToLoopback())) as webhooks:
        await webhooks.send(Subscription.model_construct(deliver=target), [Event("msg_1", b"{}")])


@pytest.mark.parametrize("host", ["hooks.example", "127.0.0.1"])
async def test_no_connection_is_made_to_loopback_until_the_operator_allows_it(receiver, host):
    url = f"http://{host}:{receiver.server_port}/"
    for allowed in (None, "127.0.0.2/32"):
        with pytest.raises(Undelivered, match="not public"):
            await post(url, webhook_networks=allowed)
    assert receiver.connections == 0
    await post(url, webhook_networks="::1, 127.0.0.0/8")
    assert receiver.posts()[0].is_signed_with(SECRET)


async def test_a_redirect_is_a_failure_and_is_not_followed(receiver):
    receiver.statuses = {"/": 307}
    receiver.answer_headers = {"Location": receiver.url("/elsewhere")}
    with pytest.raises(Undelivered, match="307"):
        await post(receiver.url(), webhook_networks="127.0.0.1")
    assert not receiver.posts("/elsewhere")


async def test_silence_is_a_failure_and_retry_after_is_heard(receiver):
    receiver.statuses = {"/hangs": HANG, "/busy": 429}
    receiver.answer_headers = {"Retry-After": "90"}
    with pytest.raises(Undelivered, match="did not answer"):
        await post(receiver.url("/hangs"), webhook_networks="127.0.0.1", webhook_seconds=0.05)
    with pytest.raises(Undelivered) as failure:
        await post(receiver.url("/busy"), webhook_networks="127.0.0.1")
    assert failure.value.retry_after == 90


async def test_a_receivers_certificate_must_be_trusted(tmp_path):
    public, both = certificate(tmp_path, "receiver")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(both)
    with receiving(tls) as receiver:
        url = receiver.url().replace("http", "https")
        with pytest.raises(Undelivered, match="certificate"):
            await post(url, webhook_networks="127.0.0.1")
        await post(url, webhook_networks="127.0.0.1", webhook_ca=public)
        assert len(receiver.posts()) == 1


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "localhost", "LOCALHOST.", "a.localhost", "127.1", "2130706433", "0x7f.0.0.1", "[::1]",
     "[::ffff:127.0.0.1]", "[64:ff9b::7f00:1]", "[2002:7f00:1::]", "[::127.0.0.1]", "hooks.example@127.0.0.1"],
)  # fmt: skip
def test_loopback_is_refused_at_once_however_it_is_written(host):
    with pytest.raises(InputError) as refusal:
        GUARD.check(f"http://{host}/")
    assert refusal.value.code == "private_target"


@given(st.ip_addresses(v=4))
def test_an_address_is_judged_the_same_in_any_disguise(address):
    verdict = GUARD.permits(address)
    assert not (verdict and (address.is_private or address.is_link_local or address.is_multicast))
    assert {GUARD.permits(ip_address(f"{prefix}{address}")) for prefix in ("::ffff:", "64:ff9b::")} == {verdict}


@pytest.mark.parametrize(
    "url", ["", "hooks.example", "file:///hook", "http://", "http://a..b/", "http://a b/", "http://a/\n"]
)
def test_what_is_no_web_address_is_refused(url):
    with pytest.raises(InputError) as refusal:
        GUARD.check(url)
    assert refusal.value.code == "invalid_target"


@given(st.sampled_from(["", "http://", "https://[", "http://a:"]), st.text())
def test_any_url_is_taken_or_clearly_refused(start, rest):
    try:
        GUARD.check(start + rest)
    except InputError as error:
        assert error.code in ("invalid_target", "private_target")
