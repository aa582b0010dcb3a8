"""Pushes one subscription's feed.

- The checkpoint's cursor moves only past what the receiver has taken, so a crash or a second owner can only repeat.
- Nothing is held between attempts: each reads the feed again, so a document withdrawn meanwhile is not sent.
- Until the receiver is known to take messages, an attempt reads only what it is about to send.
- Every wait is a time in the checkpoint, so a restart neither cuts it short nor begins it again.
"""

import asyncio
import time
from collections.abc import Sequence
from contextlib import aclosing
from functools import cached_property, partial
from typing import Any

import structlog

from likewire.backoff import Schedule
from likewire.errors import LikewireError, Unavailable
from likewire.messages.control import CHECKPOINT_FORMAT, Checkpoint, Subscription
from likewire_services.notifier.feeds import Feeds
from likewire_services.notifier.pushing import digests, events, ranges
from likewire_services.notifier.pushing.outages import Outage, Outages, StillDown
from likewire_services.notifier.pushing.outlet import TooLarge, Undelivered
from likewire_services.notifier.pushing.outlets import Outlets
from likewire_services.notifier.pushing.principals import Principals
from likewire_services.notifier.reader import Delivery, Page
from likewire_services.runtime import metrics
from likewire_services.runtime.encryption import WrongKey, decrypted
from likewire_services.runtime.pacing import Pacer
from likewire_services.runtime.settings import Settings
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import now_ms, persistently

log = structlog.get_logger()

_IDLE_SAVE_SECONDS = 300
_LONGEST_RETRY_AFTER = 3600
_CLOCK_SECONDS = 60
_RECOVERED = {"failures": 0, "failed_at": None, "error": None, "retry_at": None}
_NO_DIGEST = {"digest_since": None, "digest_through": None, "digest_sent": None}


class _Revoked(Exception):
    pass


def pause_after(failures: int, longest: float, asked: float = 0) -> float:
    """Seconds: doubling from one, and spread so that the subscriptions of one receiver do not come back together."""
    return max(Schedule(1, longest, jitter=0.25).pause(failures), min(asked, _LONGEST_RETRY_AFTER))


def checkpoint_of(checkpoints: Table[Checkpoint], subscription: Subscription) -> Checkpoint | None:
    """Changing a target forgives its failures, so that a corrected address is tried at once."""
    found = checkpoints.get(subscription.id)
    target = subscription.deliver
    if found is None or target is None or found.target != target.id:
        return None
    if found.changed_at != target.changed_at:
        return found.model_copy(update={**_RECOVERED, "changed_at": target.changed_at})
    return found


def _seconds_until(moment_ms: float, longest_seconds: float) -> float:
    """The moment may have been noted under a clock that was ahead."""
    return min(max(0, moment_ms - now_ms()) / 1000, longest_seconds)


class Pusher:
    _at: Checkpoint

    def __init__(
        self,
        subscription: Subscription,
        settings: Settings,
        feeds: Feeds,
        checkpoints: Table[Checkpoint],
        principals: Principals,
        outlets: Outlets,
        outages: Outages,
        pacer: Pacer,
    ) -> None:
        assert subscription.deliver is not None
        self._settings = settings
        self._feeds = feeds
        self._checkpoints = checkpoints
        self._principals = principals
        self._outlets = outlets
        self._outages = outages
        self._outage: Outage | None = None  # the one that its last failure was part of
        self._probes_seen = 0
        self._turn = partial(pacer.turn, subscription.space)
        self._subscription = subscription
        self._target = subscription.deliver
        self._saved_at = time.monotonic()

    async def run(self) -> None:
        """Until cancelled, or until the receiver asks for no more."""
        self._at = await persistently(self._resume)
        while not (self._at.failures and self._at.retry_at is None) and not self._feeds.stopping.is_set():
            pause = _seconds_until(self._at.retry_at or 0, max(self._settings.push_retry_seconds, _LONGEST_RETRY_AFTER))
            await (self._outage.pause(pause) if self._outage else asyncio.sleep(pause))
            await self._principals.cleared(self._subscription)
            await self._turn()
            try:
                if self._outage:
                    await self._outage.retry(self._push_next, self._probes_seen)
                    self._outage = None
                elif self._at.failures or not self._at.delivered:
                    await self._push_next()
                await (self._push_digest() if self._target.gathers else self._push_each())
            except Undelivered as failure:
                await self._note(failure)
            except _Revoked:
                pass
            except LikewireError as error:  # the feed is away, which is no fault of the receiver's
                log.warning("retrying", subscription=self._subscription.id, reason=str(error))
                await asyncio.sleep(pause_after(2, self._settings.push_retry_seconds))

    async def _resume(self) -> Checkpoint:
        await self._checkpoints.confirm()
        await self._turn()
        if found := checkpoint_of(self._checkpoints, self._subscription):
            return found.model_copy(update={"v": CHECKPOINT_FORMAT})
        cursor = await ranges.first_cursor(self._feeds, self._subscription)
        first = Checkpoint(
            subscription=self._subscription.id,
            target=self._target.id,
            cursor=cursor,
            changed_at=self._target.changed_at,
        )
        await self._checkpoints.put(first)
        return first

    async def _save(self, **changes: Any) -> None:
        self._at = self._at.model_copy(update=changes)
        self._saved_at = time.monotonic()
        await self._turn()
        await persistently(partial(self._checkpoints.put, self._at))

    async def _note(self, failure: Undelivered) -> None:
        failures = self._at.failures + 1
        now = now_ms()
        pause = pause_after(failures, self._settings.push_retry_seconds, failure.retry_after)
        if not isinstance(failure, StillDown):
            metrics.PUSH_FAILURES.labels(self._target.to).inc()
            log.warning("not delivered", subscription=self._subscription.id, failures=failures, reason=str(failure))
        self._outage = self._outages.join(self._subscription.space, failure.receiver) if failure.receiver else None
        self._probes_seen = self._outage.probes if self._outage else 0
        retry_at = None if failure.final else now + round(1000 * pause)
        await self._save(failures=failures, failed_at=now, error=str(failure), retry_at=retry_at)

    @cached_property
    def _decrypted(self) -> Subscription:
        try:
            return decrypted(self._settings.secrets_key, self._subscription)
        except WrongKey as error:
            raise Undelivered(str(error)) from None

    async def _send(self, messages: Sequence[events.Event], notifications: int, **changes: Any) -> None:
        await self._turn()
        if not self._principals.is_cleared(self._subscription):
            raise _Revoked
        await self._outlets.of(self._target.to).send(self._decrypted, messages)
        if self._outage:
            self._outage.end()
        metrics.PUSHED.labels(self._target.to).inc(len(messages))
        await self._save(**_RECOVERED, delivered=self._at.delivered + notifications, delivered_at=now_ms(), **changes)

    async def _send_digest(self, deliveries: Sequence[Delivery], **done: Any) -> None:
        """For people, only as much as fits one message. The checkpoint then says where the next goes on."""
        if self._target.to == "apprise":
            count = await self._outlets.apprise.fitting(self._decrypted, deliveries)
            if count < len(deliveries):
                deliveries = deliveries[:count]
                done = {"digest_sent": digests.rank(deliveries[-1])}
        try:
            await self._send([events.digest(self._subscription.id, deliveries)], len(deliveries), **done)
        except TooLarge as refusal:
            parts = events.digests(self._subscription.id, deliveries, refusal.most_bytes)
            await self._send(parts, len(deliveries), **done)

    async def _report_gap(self, page: Page) -> None:
        if page.gap and self._at.gap_after != (after := self._at.cursor):
            await self._send([events.gap(self._subscription.id, after)], 0, gaps=self._at.gaps + 1, gap_after=after)

    async def _pass_over(self, page: Page) -> None:
        """An idle cursor is saved now and then, or documents that never matched would expire behind it as a gap."""
        if page.cursor != self._at.cursor:
            seldom = min(_IDLE_SAVE_SECONDS, self._settings.retention_seconds / 4)
            if page.gap or self._at.failures or time.monotonic() - self._saved_at > seldom:
                await self._save(**_RECOVERED, cursor=page.cursor)

    async def _send_each(self, page: Page) -> None:
        for start in range(0, len(page.deliveries), size := self._outlets.of(self._target.to).batch):
            some = page.deliveries[start : start + size]
            messages = [events.notification(self._subscription.id, delivery) for delivery in some]
            await self._send(messages, len(some), cursor=some[-1].cursor.decode(), **_NO_DIGEST)

    async def _push_next(self) -> None:
        """The first message that waits, if there is one. It waits for no document to come."""
        if self._target.gathers and self._at.digest_through:
            await self._push_digest()
            return
        page = await self._feeds.page(self._subscription, self._at.cursor, 1)
        await self._report_gap(page)
        if not page.deliveries and page.cursor != self._at.cursor:
            await self._save(**_RECOVERED, cursor=page.cursor)
        elif page.deliveries and not self._target.gathers:
            await self._send_each(page)

    async def _push_each(self, *, until_one_comes: bool = False) -> None:
        feeds = self._feeds
        async with aclosing(feeds.stream(*await feeds.open(self._subscription, self._at.cursor))) as pages:
            async for page in pages:
                await self._report_gap(page)
                if not page.deliveries:
                    await self._pass_over(page)
                    continue
                if until_one_comes:
                    return
                await self._send_each(page)
        raise Unavailable("the feed has ended")

    async def _wait_for_digest(self, since: int) -> None:
        due = digests.due_at(self._target, min(since, now_ms()))
        while due > now_ms():  # in steps, since a sleep does not count the time that a laptop is suspended
            await asyncio.sleep(_seconds_until(due, _CLOCK_SECONDS))
        if self._target.to == "apprise" and not self._at.failures:  # a retry has had its own pause
            await self._outlets.apprise.turn(self._decrypted)

    async def _push_digest(self) -> None:
        if self._at.digest_since is None:
            await self._push_each(until_one_comes=True)
            await self._save(digest_since=now_ms())
        since = self._at.digest_since or 0
        await self._wait_for_digest(since)
        if through := self._at.digest_through:
            page = await ranges.read_again(
                self._feeds, self._subscription, self._at.cursor, through, self._settings.patience_seconds
            )
        else:
            page = await ranges.read_digest(self._feeds, self._subscription, self._at.cursor)
            await self._save(digest_through=page.cursor)
        await self._report_gap(page)
        # What did not fit, or came while this one was failing, has waited long enough.
        overdue = ranges.is_full(page) or (through and self._target.digest_seconds)
        done = {**_NO_DIGEST, "cursor": page.cursor, "digest_since": since if overdue else None}
        deliveries = page.deliveries
        if self._target.digest_time or self._target.to == "apprise":
            deliveries = digests.best_first(deliveries, self._at.digest_sent)
        if deliveries:
            await self._send_digest(deliveries, **done)
        else:
            await self._save(**_RECOVERED, **done)
