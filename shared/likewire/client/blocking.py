"""The HTTP interface for ordinary code: `AsyncClient` on an event loop of its own, so it works in a notebook too."""

import asyncio
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from contextlib import suppress
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from likewire.client.asynchronous import AsyncClient

P = ParamSpec("P")
T = TypeVar("T")


def _call(method: Callable[Concatenate[AsyncClient, P], Awaitable[T]]) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.run(method(self.asynchronous, *args, **kwargs))

    return call


def _iterate(
    method: Callable[Concatenate[AsyncClient, P], AsyncGenerator[T, None]],
) -> Callable[Concatenate["Client", P], Generator[T, None, None]]:
    @wraps(method)
    def iterate(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
        self._iterating.add(values := method(self.asynchronous, *args, **kwargs))
        try:
            while True:
                yield self.run(anext(values))
        except StopAsyncIteration:
            return
        finally:
            # Not waited for: the garbage collector may get here on the loop's own thread.
            if self._thread.is_alive():
                self._loop.call_soon_threadsafe(self._end, values)

    return iterate


class Client:
    """Takes the arguments of `AsyncClient` and has its methods. Threads may share one."""

    def __init__(self, url: str | None = None, token: str | None = None, **options: Any) -> None:
        self.asynchronous = AsyncClient(url, token, **options)
        self.url = self.asynchronous.url
        self.traffic = self.asynchronous.traffic
        self._closing = asyncio.Event()
        self._iterating: set[AsyncGenerator[Any, None]] = set()
        self._ending: set[asyncio.Task[None]] = set()
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = runner.get_loop()
        self._thread = threading.Thread(target=self._serve, args=[runner], name="likewire client", daemon=True)
        self._thread.start()

    def _serve(self, runner: asyncio.Runner) -> None:
        with runner:
            runner.run(self._closing.wait())

    def _end(self, values: AsyncGenerator[Any, None]) -> None:
        async def end() -> None:
            with suppress(RuntimeError):  # it is still running, and about to be cancelled
                await values.aclose()

        if values in self._iterating:
            self._iterating.remove(values)
            self._ending.add(task := self._loop.create_task(end()))
            task.add_done_callback(self._ending.discard)

    async def _close(self) -> None:
        for values in list(self._iterating):
            self._end(values)
        await asyncio.gather(*self._ending)
        await self.asynchronous.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._thread.is_alive():
            self.run(self._close())
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join()

    def run(self, work: Awaitable[T]) -> T:
        """Wait for work that uses `asynchronous`. Ctrl-C cancels it."""

        async def awaited() -> T:
            return await work

        future = asyncio.run_coroutine_threadsafe(awaited(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()

    request = _call(AsyncClient.request)
    chunks = _iterate(AsyncClient.chunks)

    model = _call(AsyncClient.model)
    active_model = _call(AsyncClient.active_model)
    space_models = _call(AsyncClient.space_models)
    describe_model = _call(AsyncClient.describe_model)
    models = _call(AsyncClient.models)
    push_model = _call(AsyncClient.push_model)
    activate_model = _call(AsyncClient.activate_model)
    retire_model = _call(AsyncClient.retire_model)

    stream = _call(AsyncClient.stream)
    describe_stream = _call(AsyncClient.describe_stream)

    publish = _call(AsyncClient.publish)
    publish_texts = _call(AsyncClient.publish_texts)
    publish_codes = _call(AsyncClient.publish_codes)
    withdraw = _call(AsyncClient.withdraw)

    published = _iterate(AsyncClient.published)
    subscribe = _call(AsyncClient.subscribe)
    change_subscription = _call(AsyncClient.change_subscription)
    edit_subscription = _call(AsyncClient.edit_subscription)
    subscription = _call(AsyncClient.subscription)
    subscriptions = _iterate(AsyncClient.subscriptions)
    search = _call(AsyncClient.search)
    unsubscribe = _call(AsyncClient.unsubscribe)
    deliver = _call(AsyncClient.deliver)
    delivery = _call(AsyncClient.delivery)
    test_delivery = _call(AsyncClient.test_delivery)
    failing_deliveries = _call(AsyncClient.failing_deliveries)
    atom = _call(AsyncClient.atom)
    end_atom = _call(AsyncClient.end_atom)
    mark = _call(AsyncClient.mark)
    unmark = _call(AsyncClient.unmark)
    feed = _call(AsyncClient.feed)
    unread = _iterate(AsyncClient.unread)
    events = _iterate(AsyncClient.events)
    notifications = _iterate(AsyncClient.notifications)
    inbox_page = _call(AsyncClient.inbox_page)
    inbox = _iterate(AsyncClient.inbox)
    mark_read = _call(AsyncClient.mark_read)
    withdrawals = _call(AsyncClient.withdrawals)
    codes = _call(AsyncClient.codes)
    fetch = _call(AsyncClient.fetch)

    follow = _call(AsyncClient.follow)
    follow_opml = _call(AsyncClient.follow_opml)
    webfeeds = _call(AsyncClient.webfeeds)
    webfeeds_opml = _call(AsyncClient.webfeeds_opml)
    pause_webfeed = _call(AsyncClient.pause_webfeed)
    unfollow = _call(AsyncClient.unfollow)

    whoami = _call(AsyncClient.whoami)
    create_token = _call(AsyncClient.create_token)
    tokens = _call(AsyncClient.tokens)
    revoke_token = _call(AsyncClient.revoke_token)
