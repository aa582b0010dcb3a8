"""What a server's two ports do before a request reaches a route."""

import http.client
import json
import signal
import socket
from contextlib import suppress

import pytest

from likewire import limits
from support import toy
from support.servers import embedded

pytestmark = pytest.mark.server

MOST = limits.HEADER_BYTES.most
START = b"GET /healthz HTTP/1.1\r\nHost: x\r\n"
HANDSHAKE = (
    b"GET /v1/subscriptions/s/socket HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with embedded(tmp_path_factory.mktemp("server"), toy.model()) as running:
        yield running


@pytest.fixture(params=["port", "private_port"])
def connection(request, server):
    with socket.create_connection(("127.0.0.1", getattr(server, request.param)), timeout=30) as connected:
        yield connected


def head(size, start=START):
    return (start + b"Padding: ").ljust(size - 4, b"x") + b"\r\n\r\n"


def ask(connection, request):
    connection.sendall(request)
    answer = http.client.HTTPResponse(connection)
    answer.begin()
    return answer.status, json.loads(answer.read() or "{}")


def test_each_request_of_a_connection_may_reach_the_limit_and_none_may_pass_it(connection):
    assert [ask(connection, head(MOST))[0] for _ in range(3)] == [200] * 3
    status, problem = ask(connection, head(MOST + 1))
    assert (status, problem["code"], problem["detail"]) == (431, "limit_exceeded", limits.HEADER_BYTES.refusal())


@pytest.mark.parametrize(
    "request_",
    [b"GET /" + b"x" * MOST, START + b"A: b\r\n" * MOST, head(MOST + 1, HANDSHAKE)],
    ids=["address", "many headers", "handshake"],
)
def test_a_head_is_refused_whatever_makes_it_long(connection, request_):
    assert ask(connection, request_)[0] == 431


def test_a_body_does_not_count(connection):
    assert ask(connection, START + b"Content-Length: %d\r\n\r\n" % (9 * MOST) + bytes(9 * MOST))[0] == 200
    assert ask(connection, head(MOST // 2))[0] == 200


@pytest.mark.parametrize(
    "start", [START, START + b"Transfer-Encoding: chunked\r\n\r\n0\r\n"], ids=["header", "trailer"]
)
def test_a_header_that_never_ends_is_not_waited_for(server, connection, start):
    with suppress(ConnectionError):
        connection.sendall(start + b"Padding: " + b"x" * (8 << 20))
    with suppress(ConnectionError):
        while connection.recv(MOST):  # the server hangs up
            pass
    server.call("GET", "/healthz", 200)


def test_counters_that_alerts_watch_are_exposed_before_their_first_rise(server):
    lines = server.metrics().splitlines()
    for service in ("topic-identification", "document-extension", "cascade-selection"):
        assert f'likewire_dead_letters_total{{component="{service}"}} 0.0' in lines
    for outlet in ("apprise", "webhook", "mqtt", "kafka"):
        assert f'likewire_push_failures_total{{to="{outlet}"}} 0.0' in lines


def test_closing_its_terminal_stops_a_server_in_order(tmp_path):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    try:
        with embedded(tmp_path, toy.model()) as server:
            server.process.send_signal(signal.SIGHUP)
            assert server.process.wait(30) == 0
            assert not (server.data / "url").exists()
    finally:
        signal.signal(signal.SIGHUP, inherited)
