"""Those who use the cluster, through its routes alone. Each notes what it sent and got."""

import asyncio
import json
from base64 import b64encode
from contextlib import suppress

from likewire.errors import Unavailable
from likewire.messages.pages import CodePage
from likewire.methods.general.stream import GeneralStream
from likewire_services.notifier.pushing.outlet import Undelivered
from simulation import materials
from simulation.nodes import GATEWAY, NOTIFIER, REPOSITORY
from simulation.promises import Change, Coded, Edition, Request, Subscription, require


def now():
    return asyncio.get_running_loop().time()


class Client:
    def __init__(self, cluster, space, token=None):
        self.cluster = cluster
        self.space = space
        self.token = token or space.token
        self.rng = cluster.broker.rng
        self.happened = cluster.broker.happened

    async def call(self, service, *arguments, **options):
        return json.loads(await self.cluster.call(service, self.token, *arguments, **options) or b"null")


class Operator(Client):
    async def new_token(self, principal, role, **fields):
        made = await self.call(GATEWAY, "POST", "/v1/tokens", {"principal": principal, "roles": [role], **fields})
        return made["token"]

    async def activate(self, model):
        await self.call(REPOSITORY, "POST", "/v1/models", materials.models()[model].to_bytes())
        await self.call(REPOSITORY, "PUT", "/v1/models/current", {"id": model})
        self.space.models.append(model)

    async def archived(self):
        found = {}
        after = None
        while True:
            body = await self.cluster.call(NOTIFIER, self.token, "GET", "/v1/codes", query={"after": after})
            page = CodePage.from_bytes(body)
            if not page.batches:
                return found
            for batch in page.batches:
                found |= {item.title: Coded(batch.model, batch.stream, item.code) for item in batch.items()}
            after = page.cursor

    async def fetch_stream(self, model, id_):
        if id_ and id_ not in self.space.streams:
            data = await self.cluster.call(REPOSITORY, self.token, "GET", f"/v1/streams/{id_}")
            self.space.streams[id_] = GeneralStream.from_bytes(data, materials.models()[model])


class Publisher(Client):
    """It has one request under way at a time, and sends that until it gets a 202."""

    def __init__(self, cluster, space, token, name):
        super().__init__(cluster, space, token)
        self._name = name
        self._has_versions = self.rng.random() < 0.5
        self._documents = []
        self._sent = []

    async def act(self):
        [action] = self.rng.choices([self.publish, self._withdraw, self._resend], [6, 1, 1])
        await (action() if self._documents else self.publish())

    async def _send(self, path, body):
        self._sent.append((path, body))
        await self.call(GATEWAY, "POST", path, body)

    def _version(self):
        return {"version": len(self._sent)} if self._has_versions else {}

    async def publish(self):
        revised = self.rng.sample(self._documents, min(len(self._documents), self.rng.choice([0, 0, 1, 2])))
        new = [f"d{len(self._documents) + number}" for number in range(self.rng.randint(1, 4))]
        self._documents += new
        self.happened["revision"] += len(revised)
        model = self.rng.choice(
            [None, self.space.models[-1], self.space.models[-1], self.rng.choice(self.space.models)]
        )
        request = Request(now())
        items = []
        for document in revised + new:
            number = len(self.space.editions)
            title = f"{self.space.name}/{self._name}/{document}/{number}"
            text = self.rng.choice(materials.TEXTS)
            self.space.editions[title] = Edition(self._name, document, title, number, text, model, request)
            self.space.live[self._name, document] = title
            content = {"code": b64encode(materials.code(model, text)).decode()} if model else {"text": text}
            items.append({"id": document, "title": title, **content, **self._version()})
        if model:
            await self._send("/v1/codes", {"model": model, "items": items})
        else:
            await self._send("/v1/documents", {"items": items})
        request.answered = now()

    async def _withdraw(self):
        document = self.rng.choice(self._documents)
        self.space.live.pop((self._name, document), None)
        self.happened["withdrawal"] += 1
        await self._send("/v1/withdrawals", {"items": [{"id": document, **self._version()}]})

    async def _resend(self):
        """It must change nothing. With versions, that holds of any earlier request."""
        self.happened["resend"] += 1
        await self.call(GATEWAY, "POST", *(self.rng.choice(self._sent) if self._has_versions else self._sent[-1]))


class Subscriber(Client):
    """Keeps one subscription, and has two readers of it: one by the page, and one of its event stream."""

    def __init__(self, cluster, space, name):
        super().__init__(cluster, space)
        self.subscription = Subscription(space, [], pushes=self.rng.random() < 0.3)
        self.paged = []
        self.streamed = []
        self._name = name
        self._page_cursor = None
        self._stream_cursor = None

    @property
    def _path(self):
        return f"/v1/subscriptions/{self.subscription.id}"

    @property
    def exists(self):
        return self.subscription.id and not self.subscription.is_deleted

    def _next_change(self):
        profile = self.rng.choice(self.space.models), self.rng.choice(materials.INTERESTS)
        change = Change(profile, self.rng.random() < 0.15, Request(now()))
        self.subscription.changes.append(change)
        self.happened["backfill"] += change.backfills
        return change, {"profile": materials.profile(*profile), **({"since": "earliest"} if change.backfills else {})}

    async def subscribe(self):
        change, body = self._next_change()
        if self.subscription.pushes:
            body["deliver"] = {"to": "webhook", "url": "http://127.0.0.1/receiver"}  # `Receiver` takes its place
        made = await self.call(GATEWAY, "POST", "/v1/subscriptions", body, headers={"idempotency-key": self._name})
        change.request.answered = now()
        self.subscription.id = made["id"]

    async def act(self):
        if not self.subscription.id:
            await self.subscribe()
        elif self.exists:
            [action] = self.rng.choices([self._edit, self.read_page, self._delete], [10, 15, 0.5])
            await action()

    async def _edit(self):
        change, body = self._next_change()
        self.happened["edit"] += 1
        await self.call(GATEWAY, "PUT", self._path, body)
        change.request.answered = now()

    async def _delete(self):
        self.subscription.is_deleted = True
        self.happened["deletion"] += 1
        await self.call(GATEWAY, "DELETE", self._path)

    async def _page(self, after, limit):
        page = await self.call(NOTIFIER, "GET", f"{self._path}/feed", query={"after": after, "limit": limit})
        require(not page["gap"], "no gap", "nothing has expired")
        return page

    async def read_page(self, limit=None):
        """It may stop within the page, as a reader does that dies. True once it is up to date."""
        page = await self._page(self._page_cursor, limit or self.rng.randint(1, 8))
        items = page["items"]
        if items and self.rng.random() < 0.3:
            items = items[: self.rng.randint(1, len(items))]
            self._page_cursor = items[-1]["cursor"]
        else:
            self._page_cursor = page["cursor"]
        self.paged += items
        return not items

    async def feed(self, after=None):
        items = []
        while (page := await self._page(after, 100))["items"]:
            items += page["items"]
            after = page["cursor"]
        return items

    def _hear(self, body):
        for event in filter(None, body.decode().split("\n\n")):
            fields = dict(line.split(": ", 1) for line in event.splitlines())
            require("event" not in fields, "no gap", "nothing has expired")
            self._stream_cursor = fields["id"]
            if "data" in fields:
                self.streamed.append(json.loads(fields["data"]))

    async def listen(self, calm_at):
        """Until that moment it hangs up now and then."""
        while not self.subscription.is_deleted:
            if self.subscription.id:
                headers = {"last-event-id": self._stream_cursor} if self._stream_cursor else {}
                hang_up_at = now() + self.rng.expovariate(0.3)
                with suppress(Unavailable, TimeoutError):
                    async with asyncio.timeout_at(hang_up_at if hang_up_at < calm_at else None):
                        node = self.cluster.choose(NOTIFIER)
                        path = f"{self._path}/events"
                        await node.request(self.token, "GET", path, headers=headers, on_body=self._hear)
            await asyncio.sleep(self.rng.uniform(0, 1))


class Receiver:
    """The outlet of every webhook. It may fail before or after it has taken a message."""

    batch = 1

    def __init__(self, broker):
        self._broker = broker
        self.events = {}  # by subscription

    async def send(self, subscription, events):
        await asyncio.sleep(self._broker.rng.expovariate(100))
        if self._broker.is_faulty("refused push"):
            raise Undelivered("refused")
        self.events.setdefault(subscription.id, []).extend(json.loads(event.body) for event in events)
        if self._broker.is_faulty("unacknowledged push"):
            raise Undelivered("no answer")

    async def aclose(self):
        pass
