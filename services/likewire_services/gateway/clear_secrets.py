"""Getting the webhook secrets that format 1 kept in clear out of the `subscriptions` log."""

import asyncio
from functools import partial

from pydantic import SecretStr

from likewire.messages.control import Subscription
from likewire_services.runtime.encryption import for_the_log
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import persistently

_ROUND_SECONDS = 3700  # just over the age at which Kafka ends a segment
_FILLER_KEY = "filler"


def _is_clear_in_the_log(subscription: Subscription | None) -> bool:
    return bool(subscription and subscription.v == 1 and subscription.deliver and subscription.deliver.encrypted)


async def _encrypt_all(table: Table[Subscription], key: SecretStr | None) -> None:
    await table.confirm()
    for id_ in table.flagged():
        if _is_clear_in_the_log(table.get(id_)):
            async with table.editing(id_):
                if (subscription := await table.current(id_)) and _is_clear_in_the_log(subscription):
                    await table.put(for_the_log(key, subscription))
        await asyncio.sleep(0)


async def remove_clear_secrets(table: Table[Subscription], key: SecretStr | None) -> None:
    """It goes on for ever, since during an upgrade a gateway of the earlier release may still write."""
    while True:
        await persistently(partial(_encrypt_all, table, key))
        await asyncio.sleep(_ROUND_SECONDS)
        # Compaction leaves the newest segment alone, and only a later record ends that segment.
        await persistently(partial(table.delete, _FILLER_KEY))
