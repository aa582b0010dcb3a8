"""A space's withdrawals, from the archive."""

from likewire import limits
from likewire.messages.cursor import STRIDE, Positions, latest
from likewire.messages.selection import Withdrawn
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.states import keys_of


def list_withdrawals(archive: Archive, space: str, after: Positions) -> Withdrawn:
    """About a page of them, in whole batches."""
    items: list[tuple[bytes, int]] = []
    positions = list(after)
    for batch in archive.withdrawals(space, after):
        items += [(key.tobytes(), batch.revision) for key in keys_of(batch.submission)[batch.items]]
        positions[batch.partition] = batch.position(STRIDE)
        if len(items) >= limits.PAGE_ITEMS.most:
            return Withdrawn(items=items, positions=tuple(positions))
    return Withdrawn(items=items, positions=latest(after, archive.positions))
