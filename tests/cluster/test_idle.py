"""Two promises that need a minute in which nothing happens, so they share it."""

import secrets
import time

import pytest

from support.backends import files_holding
from support.proxy import nginx
from support.servers import Caller, notifications
from support.waits import until

pytestmark = pytest.mark.server

SETTINGS = {"spares": False}
NGINX_READ_TIMEOUT = 60


def test_text_leaves_an_idle_brokers_disk_and_a_stream_behind_nginx_stays_open(server, space, sailing, boat, tmp_path):
    subscription = space.subscribe(sailing)
    secret = secrets.token_hex(16)
    with nginx(tmp_path, server.url) as url, Caller(url, space.token).events(subscription) as events:
        with server.frozen("topic-identification-1"):
            space.call("POST", "/v1/documents", 202, json={"items": [{"id": "text", "text": f"{boat} {secret}"}]})
            assert [path.parent.name[:-2] for path in files_holding(server.data, secret.encode())] == [
                "likewire.submissions"
            ]
        # A proxy that buffered would hold one small event, and the heartbeats after it, for many minutes.
        assert notifications(events, 1)[0]["document"] == "text"
        idle_since = time.monotonic()

        until(lambda: not files_holding(server.data, secret.encode()), pause=1)
        print(f"the text left the disk after {time.monotonic() - idle_since:.0f} s")

        while time.monotonic() - idle_since < NGINX_READ_TIMEOUT + 1:
            assert "data" not in next(events)
        published = time.monotonic()
        space.publish({"later": boat})
        assert notifications(events, 1)[0]["document"] == "later"
        print(f"an event came through nginx in {time.monotonic() - published:.3f} s")
