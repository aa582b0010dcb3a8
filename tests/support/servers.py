"""A real server in its own process, and short ways to talk to one."""

import base64
import json
import os
import secrets
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx

from support.needs import free_port
from support.waits import until


class Caller:
    """One token's view of a server, over plain HTTP: nothing here retries."""

    def __init__(self, url, token, model=None):
        self.url = url
        self.token = token
        self.model = model
        self.http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, verify=False)

    def call(self, method, path, status, **options):
        answer = self.http.request(method, path, **options)
        assert answer.status_code == status, answer.text
        return answer.json() if answer.content else None

    def new_token(self, principal, roles, space=None):
        body = {"principal": principal, "roles": list(roles)} | ({"space": space} if space else {})
        return self.call("POST", "/v1/tokens", 201, json=body)["token"]

    def as_(self, principal, *roles):
        return Caller(self.url, self.new_token(principal, roles), self.model)

    def new_space(self, model):
        """The operator of a fresh space in which this model is active."""
        operator = Caller(self.url, self.new_token("operator", ["operator"], secrets.token_hex(6)), model)
        operator.push(model)
        return operator

    def push(self, model):
        return self.call("POST", "/v1/models", 201, content=model.to_bytes())

    def publish(self, texts, model=None, **fields):
        """Encode and publish `{id: text}`."""
        model = model or self.model
        codes = (base64.b64encode(code).decode() for code in model.encode_many(list(texts.values())))
        items = [{"id": id_, "code": code, **fields} for id_, code in zip(texts, codes, strict=True)]
        self.call("POST", "/v1/codes", 202, json={"model": model.id, "items": items})

    def withdraw(self, id_, **fields):
        self.call("POST", "/v1/withdrawals", 202, json={"items": [{"id": id_, **fields}]})

    def subscribe(self, profile, **fields):
        return self.call("POST", "/v1/subscriptions", 201, json={"profile": profile.to_dict(), **fields})["id"]

    def page(self, subscription, after=None, limit=1000):
        params = {"limit": limit} | ({"after": after} if after else {})
        return self.call("GET", f"/v1/subscriptions/{subscription}/feed", 200, params=params)

    def feed(self, subscription, after=None, limit=1000):
        """Every notification up to now."""
        items = []
        while (page := self.page(subscription, after, limit))["items"]:
            items = items + page["items"]
            after = page["cursor"]
        return items

    def documents(self, subscription, after=None):
        return [item["document"] for item in self.feed(subscription, after)]

    @contextmanager
    def events(self, subscription, after=None):
        """An iterator of the stream's events, each a dict of its fields."""
        headers = {"Last-Event-ID": after} if after else {}
        with self.http.stream("GET", f"/v1/subscriptions/{subscription}/events", headers=headers) as answer:
            assert answer.status_code == 200, answer.read()
            yield _events(answer.iter_lines())


def command(server, *arguments, **options):
    environment = os.environ | {"LIKEWIRE_URL": server.url, "LIKEWIRE_TOKEN": server.token}
    line = [sys.executable, "-m", "likewire_services", *map(str, arguments)]
    return subprocess.run(line, env=environment, capture_output=True, text=True, timeout=120, **options)


def _events(lines):
    event = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            event[name] = json.loads(value) if name == "data" else value
        elif event:
            yield event
            event = {}


def notifications(events, count):
    """The next `count` notifications, passing over heartbeats."""
    found = []
    deadline = time.monotonic() + 60
    while len(found) < count:
        assert time.monotonic() < deadline, f"only {len(found)} of {count} notifications came"
        if "data" in (event := next(events)) and "event" not in event:
            found.append(event["data"])
    return found


class Embedded(Caller):
    def __init__(self, folder, model=None, **settings):
        self.folder = folder
        self.port = free_port()
        self.private_port = free_port()
        super().__init__(f"http://127.0.0.1:{self.port}", secrets.token_hex(16), model)
        folder.mkdir(parents=True, exist_ok=True)
        self.data = folder / "data"
        self.log = folder / "server.log"
        self.settings = {"data": self.data, "port": self.port, "private_port": self.private_port}
        self.settings |= {"operator_token": self.token, **settings}
        if model is not None:
            model.save(self.settings.setdefault("model", folder / "model"))

    def start(self):
        environment = os.environ | {f"LIKEWIRE_{name.upper()}": str(value) for name, value in self.settings.items()}
        with self.log.open("ab") as log:
            command = [sys.executable, "-m", "likewire_services", "serve"]
            self.process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=log)
        until(self._is_ready)

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.http.get("/readyz").status_code == 200
        except httpx.TransportError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def metrics(self):
        return httpx.get(f"http://127.0.0.1:{self.private_port}/metrics").text


@contextmanager
def embedded(folder, model=None, **settings):
    """`likewire serve`, with these LIKEWIRE_* settings."""
    server = Embedded(folder, model, **settings)
    try:
        server.start()
        yield server
    finally:
        server.kill()
        server.http.close()
