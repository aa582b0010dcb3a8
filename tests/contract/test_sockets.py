import json
from contextlib import contextmanager

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

pytestmark = pytest.mark.server


def address(caller, subscription):
    return f"{caller.url.replace('http', 'ws', 1)}/v1/subscriptions/{subscription}/socket"


@contextmanager
def greeted(caller, subscription, **greeting):
    with connect(address(caller, subscription), proxy=None) as socket:
        socket.send(json.dumps({"token": caller.token, **greeting}))
        yield socket


def following(socket, kind):
    while (message := json.loads(socket.recv(60)))["type"] != kind:
        assert message["type"] == "heartbeat", message
    return message


def refusal(socket):
    error = following(socket, "error")
    with pytest.raises(ConnectionClosed) as closed:
        socket.recv(60)
    assert (closed.value.rcvd.code, closed.value.rcvd.reason) == (4000 + error["status"], error["code"])
    return error["status"], error["code"]


def test_a_socket_gives_what_the_feed_gives_and_resumes_exactly(space, sailing, boats):
    subscription = space.subscribe(sailing)
    space.publish({"early": boats[0]})
    with greeted(space, subscription) as socket:
        first = following(socket, "notification")
        space.publish({"live": boats[1], "unread": boats[2]})
        second = following(socket, "notification")
    space.publish({"away": boats[3]})
    with greeted(space, subscription, after=second["cursor"]) as socket:
        rest = [following(socket, "notification") for _ in range(2)]
    seen = [message["data"] | {"cursor": None} for message in (first, second, *rest)]
    assert seen == [item | {"cursor": None} for item in space.feed(subscription)]
    assert [item["document"] for item in seen] == ["early", "live", "unread", "away"]


def test_a_header_spares_the_greeting_and_a_heartbeat_carries_the_cursor(space, sailing, boats):
    subscription = space.subscribe(sailing)
    space.publish({"read": boats[0]})
    url = f"{address(space, subscription)}?after={space.page(subscription)['cursor']}"
    with connect(url, additional_headers={"Authorization": f"Bearer {space.token}"}, proxy=None) as socket:
        heartbeat = json.loads(socket.recv(60))
    space.publish({"next": boats[1]})
    assert heartbeat["type"] == "heartbeat"
    assert space.documents(subscription, heartbeat["cursor"]) == ["next"]


def test_a_socket_is_refused_with_the_reason(space, sailing):
    subscription = space.subscribe(sailing)
    for caller, greeting, expected in [
        (space, {"token": "lw_unknown"}, (401, "unauthenticated")),
        (space.as_("radio", "publisher"), {}, (403, "forbidden")),
        (space.as_("stranger", "subscriber"), {}, (404, "not_found")),
        (space, {"after": "nonsense"}, (400, "malformed_cursor")),
        (space, {"token": None}, (400, "malformed_body")),
    ]:
        with greeted(caller, subscription, **greeting) as socket:
            assert refusal(socket) == expected


def test_a_token_in_the_url_opens_nothing(space, sailing):
    with connect(f"{address(space, space.subscribe(sailing))}?token={space.token}", proxy=None) as socket:
        socket.send("{}")
        assert refusal(socket) == (400, "malformed_body")


def test_revoking_the_token_or_deleting_the_subscription_closes_the_socket(space, sailing):
    reader = space.as_("ada", "subscriber")
    subscription = reader.subscribe(sailing)
    token = reader.call("GET", "/v1/whoami", 200)["id"]
    with greeted(reader, subscription) as revoked, greeted(space, subscription) as deleted:
        for socket in (revoked, deleted):
            following(socket, "heartbeat")
        space.call("DELETE", f"/v1/tokens/{token}", 204)
        assert refusal(revoked) == (401, "unauthenticated")
        space.call("DELETE", f"/v1/subscriptions/{subscription}", 204)
        assert refusal(deleted) == (404, "not_found")
