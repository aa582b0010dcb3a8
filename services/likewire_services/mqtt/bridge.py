"""Two loops around the spool: one fills it from the broker, one empties it to the server. Neither waits for the other,
so the broker's queue, which is short and holds nothing of QoS 0, does not have to outlast the server's outages."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from likewire import limits
from likewire.backoff import Backoff, Schedule
from likewire.client.asynchronous import AsyncClient
from likewire.client.sending import STALE_MODEL
from likewire.client.transport import Refused, Unreachable
from likewire.errors import InputError, LikewireError
from likewire.messages.batch import Item
from likewire.tasks import until_one_ends
from likewire_services.mqtt.bindings import Bindings
from likewire_services.mqtt.broker import Broker
from likewire_services.mqtt.connection import ConnectRefused, MqttError, Packet, Receiver
from likewire_services.mqtt.spool import Spool

Report = Callable[[dict[str, Any]], None]
"""Told of each event: `event` is listening, published, refused or waiting."""

_HOLDS = Schedule(0.5, 30)
_LOGIN_REFUSALS = ("Bad user name or password", "Not authorized")


class Bridge:
    def __init__(self, broker: Broker, bindings: Bindings, spool: Spool, client: AsyncClient, report: Report) -> None:
        self._broker = broker
        self._bindings = bindings
        self._spool = spool
        self._client = client
        self._report = report
        self._spooled = asyncio.Event()
        self._has_listened = False

    async def run(self) -> None:
        await self._check_setup()
        await until_one_ends(self._listen(), self._publish())

    def _waiting(self, reason: str) -> None:
        self._report({"event": "waiting", "reason": reason})

    async def _check_setup(self) -> None:
        """A wrong token or model is best refused at once. But a server that is away must not keep frames out."""
        try:
            caller = (await self._client.request("GET", "/v1/whoami", timeout=2, patience=0)).json()
            known = {model["id"] for model in await self._client.models()}
        except Unreachable:
            return
        if not {"publisher", "operator"} & set(caller["roles"]):
            raise LikewireError("the bridge needs a token with the role publisher", code="forbidden")
        if unknown := self._bindings.models - known:
            raise InputError(f"the server has no model {min(unknown)}: see `likewire model list`", code="unknown_model")

    async def _listen(self) -> None:
        backoff = Backoff()
        while True:
            try:
                async with Receiver(self._broker, self._spool.client_id) as receiver:
                    await self._subscribe(receiver)
                    backoff.reset()
                    await self._receive(receiver)
            except MqttError as error:
                if isinstance(error, ConnectRefused) and error.reason in _LOGIN_REFUSALS and not self._has_listened:
                    raise InputError(f"the broker refuses this user: {error.reason}", code="broker_refused") from None
                self._waiting(f"no connection to the broker ({error})")
                await backoff.wait(str(error))

    async def _subscribe(self, receiver: Receiver) -> None:
        filters = self._bindings.filters
        if not receiver.resumed:
            self._spool.forget_receipts()
        stale = sorted(set(self._spool.filters) - set(filters))
        self._spool.filters = [*filters, *stale]
        if refused := await receiver.subscribe(filters):
            raise InputError(f"the broker refuses a subscription to {refused[0]}", code="broker_refused")
        if stale:  # only now, so that a topic that both filters match is never without one
            await receiver.unsubscribe(stale)
            self._spool.filters = filters
        self._has_listened = True
        self._report({"event": "listening", "filters": filters, "resumed": receiver.resumed})

    async def _receive(self, receiver: Receiver) -> None:
        try:
            while True:
                packets = await receiver.receive()
                self._take(packets)
                receiver.acknowledge(packets)
        finally:
            self._take(receiver.arrived())  # those of QoS 0 will not come again

    def _take(self, packets: list[Packet]) -> None:
        for refusal in self._spool.take(packets, self._bindings):
            self._report({"event": "refused", **refusal._asdict()})
        self._spooled.set()

    async def _publish(self) -> None:
        """Each model's frames in turn. Those that the server cannot take are held, and keep no others back."""
        held: dict[str, tuple[float, int]] = {}  # by model: until when, and after how many failures
        while True:
            self._spooled.clear()
            models = self._spool.models()
            ready = [model for model in models if model not in held or held[model][0] <= time.monotonic()]
            for model in ready:
                if reason := await self._send(model, self._spool.waiting(model, limits.BATCH_ITEMS.most)):
                    self._waiting(reason)
                    failures = held[model][1] + 1 if model in held else 1
                    held[model] = time.monotonic() + _HOLDS.pause(failures), failures
                else:
                    held.pop(model, None)
            if not ready:
                soonest = min((held[model][0] - time.monotonic() for model in models), default=None)
                with suppress(TimeoutError):
                    async with asyncio.timeout(soonest):
                        await self._spooled.wait()

    async def _send(self, model: str, items: list[Item]) -> str | None:
        """Why the frames must wait, if they must."""
        try:
            await self._client.publish_codes(items, model)
        except Unreachable as error:
            return str(error)
        except Refused as refusal:
            if refusal.code in STALE_MODEL:
                return f"the server does not take codes of model {model}: they are kept until it does"
            if not refusal.items:
                return str(refusal)
            # The batch was refused whole. The rest of it goes in the next.
            self._spool.drop([items[index] for index in refusal.items])
            for index, reason in refusal.items.items():
                self._report({"event": "refused", "source": items[index].source, "reason": reason})
        else:
            self._spool.drop(items)
            self._report({"event": "published", "model": model, "count": len(items)})
        return None
