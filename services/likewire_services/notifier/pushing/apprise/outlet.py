"""Sends through Apprise, which blocks, on a bounded number of threads."""

import asyncio
import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from aiohttp.abc import AbstractResolver

from likewire.errors import InputError
from likewire.messages.control import Subscription
from likewire.messages.pages import Notification
from likewire_services.notifier.pushing.apprise import mail, web, wording
from likewire_services.notifier.pushing.apprise.pace import Pace
from likewire_services.notifier.pushing.connections import Connections
from likewire_services.notifier.pushing.events import Event
from likewire_services.notifier.pushing.outlet import Undelivered
from likewire_services.notifier.reader import Delivery
from likewire_services.runtime.apprise_urls import plugin_of, service_of
from likewire_services.runtime.settings import Settings

# So that the silent receivers of one principal, or of one space, cannot hold every thread.
_THREADS = 64
_THREADS_OF_A_SPACE = 32
_THREADS_OF_A_PRINCIPAL = 4


def _url(subscription: Subscription) -> str:
    assert subscription.deliver and subscription.deliver.url
    return subscription.deliver.url


class AppriseOutlet:
    batch = 1

    def __init__(self, settings: Settings, resolver: AbstractResolver | None = None) -> None:
        self._connections = Connections(settings, resolver)
        self._threads = ThreadPoolExecutor(_THREADS, "apprise")
        self._shares: WeakValueDictionary[tuple[str, ...], asyncio.Semaphore] = WeakValueDictionary()
        self._pace = Pace()

    async def turn(self, subscription: Subscription, *, testing: bool = False) -> None:
        """Return when its destination may have another message. Tests are counted apart."""
        await self._pace.turn((subscription.space, _url(subscription), testing))

    async def fitting(self, subscription: Subscription, deliveries: Sequence[Delivery]) -> int:
        """How many of the first go into one message."""

        def count() -> int:
            notifications = [Notification.model_validate_json(each.notification) for each in deliveries]
            return wording.fitting(service_of(_url(subscription)), notifications)

        return await asyncio.get_running_loop().run_in_executor(self._threads, count)

    def _share(self, threads: int, *owner: str) -> asyncio.Semaphore:
        return self._shares.setdefault(owner, asyncio.Semaphore(threads))

    async def send(self, subscription: Subscription, events: Sequence[Event]) -> None:
        [event] = events
        async with (
            self._share(_THREADS_OF_A_PRINCIPAL, subscription.space, subscription.principal),
            self._share(_THREADS_OF_A_SPACE, subscription.space),
            self._share(_THREADS),
        ):
            try:
                await self._send(subscription, event)
            except Undelivered:
                raise
            except InputError as error:  # a url from a backup, which no gateway has checked
                raise Undelivered(str(error)) from None
            except TimeoutError:
                raise self._connections.too_slow() from None
            except Exception as error:  # Apprise takes answers on trust, and its words may hold the url
                raise Undelivered(f"the receiver gave no valid answer ({type(error).__name__})") from None

    async def _send(self, subscription: Subscription, event: Event) -> None:
        loop = asyncio.get_running_loop()
        url = _url(subscription)
        service = service_of(url)
        plugin = await loop.run_in_executor(self._threads, plugin_of, url)
        text = await loop.run_in_executor(self._threads, wording.text_of, service, subscription.name, event)
        if service == "mail":
            await self._mail(plugin, text)
        else:
            await loop.run_in_executor(self._threads, web.send, self._connections, loop, service, plugin, text)

    async def _mail(self, plugin: Any, text: wording.Text) -> None:
        connections = self._connections
        async with asyncio.timeout(connections.seconds):
            with await connections.open_socket(plugin.smtp_host.strip("[]"), plugin.port) as connection:
                own = connection.dup()  # TLS takes over the socket that it is given
                own.settimeout(2 * connections.seconds)
                try:
                    loop = asyncio.get_running_loop()
                    await loop.run_in_executor(self._threads, mail.send, own, connections.tls, plugin, text)
                finally:
                    with suppress(OSError):
                        connection.shutdown(socket.SHUT_RDWR)  # frees the thread from a server that drips

    async def aclose(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        await self._connections.aclose()
