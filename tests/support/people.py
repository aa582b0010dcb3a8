"""Where people read alerts, all on loopback: a real mail server, a real ntfy, and a mock of the chat services."""

import email
import email.policy
import json
import socket
import subprocess
from contextlib import asynccontextmanager, contextmanager

import httpx
from aiohttp import web
from aiohttp.abc import AbstractResolver
from aiosmtpd.controller import Controller

from support import needs
from support.waits import until


class Mailbox:
    def __init__(self):
        self.port = needs.free_port()
        self.messages = []
        self.recipients = []
        self.unknown = set()
        self.room = float("inf")  # the messages that it takes, before it is full

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return f"550 nobody is called {address}"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if len(self.messages) >= self.room:
            return "452 full"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.recipients.append(envelope.rcpt_tos)
        return "250 OK"

    def url(self, to="ada@example.org", host="127.0.0.1", start="mailto://"):
        return f"{start}{host}:{self.port}?from=alerts@example.org&to={to}"


@contextmanager
def mail_server(**options):
    mailbox = Mailbox()
    controller = Controller(mailbox, "127.0.0.1", mailbox.port, server_hostname="test", ready_timeout=60, **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


class Ntfy:
    def __init__(self):
        self.address = f"127.0.0.1:{needs.free_port()}"

    def url(self, topic):
        return f"ntfy://{self.address}/{topic}"

    def is_up(self):
        try:
            return httpx.get(f"http://{self.address}/v1/health", verify=False).is_success
        except httpx.TransportError:
            return False

    def messages(self, topic):
        answer = httpx.get(f"http://{self.address}/{topic}/json?poll=1", verify=False).raise_for_status()
        return [json.loads(line) for line in answer.content.splitlines()]


@contextmanager
def ntfy_server(folder):
    server = Ntfy()
    config = folder / "ntfy.yml"
    config.write_text(f"listen-http: {server.address}\nvisitor-request-limit-exempt-hosts: 127.0.0.1\n")
    with subprocess.Popen([needs.program("ntfy"), "serve", "--config", config], stderr=subprocess.DEVNULL) as process:
        try:
            until(server.is_up)
            yield server
        finally:
            process.kill()


class Loopback(AbstractResolver):
    """Every name is 127.0.0.1, on one port."""

    def __init__(self, port):
        self.port = port

    async def resolve(self, host, port=0, family=socket.AF_INET):
        found = {"hostname": host, "host": "127.0.0.1", "port": self.port}
        return [{**found, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


class Chats:
    """Answers as Slack, Discord, Telegram, Matrix and ntfy.sh are documented to."""

    HOSTS = ("hooks.slack.com", "slack.com", "discord.com", "api.telegram.org", "matrix.example", "ntfy.sh")

    def __init__(self):
        self.port = needs.free_port()
        self.requests = []
        self.instead = None  # the arguments of an answer to give to everything

    async def answer(self, request):
        body = await request.json() if request.body_exists else None
        self.requests.append((f"{request.method} {request.host}{request.path_qs}", request.headers, body))
        if self.instead:
            return web.Response(**self.instead)
        if request.host == "hooks.slack.com":
            return web.Response(text="ok")
        if request.host == "discord.com":
            return web.Response(status=204)
        if request.path.startswith("/.well-known/"):
            return web.json_response({"errcode": "M_NOT_FOUND"}, status=404)
        session = {"access_token": "session", "user_id": "@bot:matrix.example", "device_id": "DEVICE"}
        return web.json_response({"ok": True, "room_id": "!room:matrix.example", **session})


@asynccontextmanager
async def chat_servers(tls):
    chats = Chats()
    runner = web.ServerRunner(web.Server(chats.answer))
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", chats.port, ssl_context=tls).start()
        yield chats
    finally:
        await runner.cleanup()
