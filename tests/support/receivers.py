"""A webhook's receiver on loopback, which checks signatures as a user's would."""

import base64
import hashlib
import hmac
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from support.waits import until

HANG = None  # in place of a status: take the request, and never answer


class Post(NamedTuple):
    path: str
    headers: dict
    body: bytes
    status: int | None

    @property
    def event(self):
        return json.loads(self.body)

    def is_signed_with(self, secret):
        signed = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode() + self.body
        digest = hmac.new(base64.b64decode(secret.removeprefix("whsec_")), signed, hashlib.sha256).digest()
        return self.headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        receiver = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = receiver.statuses.get(self.path, 204)
        receiver.log.append(
            Post(self.path, {name.lower(): value for name, value in self.headers.items()}, body, status)
        )
        if status is HANG:
            receiver.closing.wait()
            self.close_connection = True
            return
        self.send_response(status)
        for name, value in {"Content-Length": "0", **receiver.answer_headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.log = []
        self.statuses = {}
        self.answer_headers = {}
        self.closing = threading.Event()
        self.connections = 0

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def handle_error(self, request, client_address):
        """A server that a test has killed leaves its connections broken."""

    def url(self, path="/"):
        return f"http://127.0.0.1:{self.server_port}{path}"

    def target(self, path="/", **options):
        return {"to": "webhook", "url": self.url(path), **options}

    def posts(self, path="/"):
        return [post for post in self.log if post.path == path]

    def taken(self, count, path="/"):
        """The events that were answered with success, once there are so many."""
        until(lambda: sum(post.status == 204 for post in self.posts(path)) >= count, pause=0.02)
        return [post.event for post in self.posts(path) if post.status == 204]

    def documents(self, count, path="/"):
        return [event["data"]["document"] for event in self.taken(count, path)]


@contextmanager
def receiving(tls=None):
    with Receiver() as receiver:
        if tls is not None:
            receiver.socket = tls.wrap_socket(receiver.socket, server_side=True)
        threading.Thread(target=receiver.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.closing.set()
            receiver.shutdown()


def pushing(caller, profile, deliver, status=201, **fields):
    body = {"profile": profile.to_dict(), "deliver": deliver, **fields}
    return caller.call("POST", "/v1/subscriptions", status, json=body)


def redirect(caller, subscription, deliver, status=200):
    return caller.call("PATCH", f"/v1/subscriptions/{subscription['id']}", status, json={"deliver": deliver})


def delivery(caller, subscription, condition=lambda shown: True):
    """How pushing is going, once that meets the condition."""
    route = f"/v1/subscriptions/{subscription['id']}/delivery"
    return until(lambda: condition(shown := caller.call("GET", route, 200)) and shown)


def unsubscribe_all(operator):
    """So that nothing goes on knocking at a port that a later test may be given."""
    for subscription in operator.call("GET", "/v1/subscriptions", 200)["items"]:
        operator.call("DELETE", f"/v1/subscriptions/{subscription['id']}", 204)
