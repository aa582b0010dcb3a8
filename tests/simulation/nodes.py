"""A cluster of the real services, wired as for Kafka. Each replica is a node, whose tasks can be killed together."""

import asyncio
import contextvars
import json
import shutil
from contextlib import suppress
from types import SimpleNamespace
from urllib.parse import urlencode

from likewire.errors import Unavailable
from likewire.messages.packing import unpack
from likewire_services.app import wiring
from likewire_services.http import peers
from likewire_services.runtime.models import WantedParts
from simulation.memory_logs import Link, MemoryLogs
from simulation.virtual_time import OWNER

GATEWAY = "gateway"
SELECTION = "cascade-selection"
REPOSITORY = "keyword-repository"
NOTIFIER = "notifier"
STAGES = ("topic-identification", "document-extension")

_SOCKET = SimpleNamespace(write_paused=False, resume_reading=lambda: None)


class MemoryCache:
    def __init__(self):
        self._values = {}

    async def get(self, keys):
        return [self._values.get(key) for key in keys]

    async def put(self, values):
        self._values.update(values)


class _Builder(wiring._Builder):
    def table(self, spec, kind, *, on_disk=False, prepare=None):
        """Files are slow to make, so only the copies that matching resumes from are on disk."""
        return super().table(spec, kind, on_disk=spec.name == "versions", prepare=prepare)


class Peers:
    """It stays with a replica until that fails, as http/peers.py does, or until a balancer chooses another."""

    def __init__(self, cluster, service):
        self._cluster = cluster
        self._service = service
        self._link = Link(cluster.broker)
        self._node = None

    async def call(self, request, answer):
        await self._link.cross()
        cluster = self._cluster
        if not (self._node and self._node.is_up) or cluster.broker.is_faulty("change of replica", 3):
            self._node = cluster.choose(self._service)
        node = cluster.pinned.get(self._service, self._node)
        asked = type(request).checked(unpack(request.to_bytes()))
        result = await node.run(node.calls[type(request)](asked))
        await self._link.cross()
        if cluster.broker.is_faulty("lost answer"):
            raise Unavailable("the answer was lost")
        return answer.checked(unpack(result.to_bytes()))


class Node:
    """One life of a replica. The next has the same folder, unless that was wiped."""

    def __init__(self, cluster, service, folder):
        self.service = service
        self.folder = folder
        self.is_up = True
        self.logs = MemoryLogs(cluster.broker)
        self._cluster = cluster
        self._tasks = {}
        self._context = contextvars.Context()
        self._context.run(OWNER.set, self)
        folder.mkdir(exist_ok=True)
        builder = _Builder(
            cluster.settings.model_copy(update={"data": folder}),
            self.logs,
            cluster.cache,
            None if service == REPOSITORY else peers.RemoteRepository(Peers(cluster, REPOSITORY)),
            None if service == SELECTION else peers.remote_selection(*(Peers(cluster, SELECTION) for _ in "ab")),
        )
        process = builder.process([service], builder.replicas.record)
        self._app = process.public
        self.is_ready = process.monitors[0].is_ready
        if service == SELECTION:
            self.calls = peers.selection_calls(builder.selection)
        elif service == REPOSITORY:
            self.calls = {WantedParts: builder.store.parts}
        tasks = [self._start(task()) for task in process.tasks]
        for task in tasks:
            task.add_done_callback(self._ended)
        asyncio.gather(*tasks, return_exceptions=True).add_done_callback(lambda _: builder.files.close())

    def _start(self, coroutine):
        return asyncio.get_running_loop().create_task(coroutine, context=self._context.copy())

    def _ended(self, task):
        if not task.cancelled() and task.exception() and self.is_up:
            self._cluster.fail(task.exception())

    def adopt(self, task):
        self._tasks[task] = None
        task.add_done_callback(self._tasks.pop)
        if not self.is_up:
            task.cancel()

    def kill(self):
        self.is_up = False
        for task in list(self._tasks):
            task.cancel()

    async def run(self, coroutine):
        """As the node's own work, which ends with it or with its caller."""
        task = self._start(coroutine)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        if task.cancelled():
            raise Unavailable("the replica has died")
        return task.result()

    async def request(self, token, method, path, body=None, query=None, headers=None, on_body=None):
        """The status and body of the answer. `on_body` is given the pieces of a 200 as they come."""
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"authorization": f"Bearer {token}", "content-type": "application/json", **(headers or {})}
        scope = {
            "type": "http",
            "method": method,
            "path": path,
            "query_string": urlencode({name: value for name, value in (query or {}).items() if value}).encode(),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
            "client": token,
            "state": {"flow_control": _SOCKET, "connection_lost": asyncio.get_running_loop().create_future()},
        }
        answer = SimpleNamespace(status=None, body=b"")

        async def receive():
            return {"type": "http.request", "body": data}

        async def send(message):
            answer.status = message.get("status", answer.status)
            answer.body += message.get("body", b"")
            if on_body and answer.status == 200:
                on_body(message.get("body", b""))

        await self.run(self._app(scope, receive, send))
        return answer.status, answer.body


class Cluster:
    def __init__(self, broker, settings, fail):
        self.broker = broker
        self.settings = settings
        self.fail = fail
        self.cache = MemoryCache()
        self.nodes = []  # those that are up
        self.pinned = {}  # by service: the replica that answers all calls between services
        self._made = 0

    def replicas(self, service):
        return [node for node in self.nodes if node.service == service]

    def choose(self, service):
        if not (replicas := self.replicas(service)):
            raise Unavailable(f"no replica of {service} is up")
        return self.broker.rng.choice(replicas)

    def start(self, service, folder=None):
        self._made += 1
        self.nodes.append(Node(self, service, folder or self.settings.data / f"{service}-{self._made}"))
        return self.nodes[-1]

    def kill(self, node):
        self.nodes.remove(node)
        node.kill()

    async def crash(self, node, seconds, *, wipe=False):
        self.kill(node)
        await asyncio.sleep(seconds)
        if wipe:
            shutil.rmtree(node.folder)
        self.start(node.service, node.folder)

    async def attempt(self, service, token, method, path, *arguments, **options):
        """The body of a success, or None where a client would send the same again."""
        with suppress(Unavailable):
            status, body = await self.choose(service).request(token, method, path, *arguments, **options)
            if status != 503:
                assert status < 300 or (status, method) == (404, "DELETE"), f"{method} {path}: {status} {body}"
                return body
        await asyncio.sleep(0.2)
        return None

    async def call(self, *arguments, **options):
        while (body := await self.attempt(*arguments, **options)) is None:
            pass
        return body
