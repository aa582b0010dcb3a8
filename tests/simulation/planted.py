"""Faults put into the real services, to show that the simulation can fail. Each needs a race or a crash."""

import numpy as np

from likewire.messages.cursor import STRIDE
from likewire_services.cascade_selection.archive import Archive
from likewire_services.cascade_selection.space_matching import SpaceMatching
from likewire_services.notifier.reader import SubscriptionReader
from likewire_services.storage import log
from likewire_services.storage.table import Table


def reader_takes_all_it_is_offered(patch):
    """It does not drop what it has had, as when it goes from catching up to listening."""
    take = SubscriptionReader.take

    def take_again(self, matches, through, floor):
        matches = list(matches)
        positions = list(self.positions)
        for partition, position, _ in matches:
            positions[partition] = min(positions[partition], position)
        self.positions = tuple(positions)
        return take(self, matches, through, floor)

    patch.setattr(SubscriptionReader, "take", take_again)


def versions_are_not_awaited(patch):
    """Matching goes on with the versions that it has, and may miss an edit that was acknowledged."""
    confirm = Table.confirm

    async def confirm_once(self):
        if not (self.name == log.VERSIONS.name and self.loaded):
            await confirm(self)

    patch.setattr(Table, "confirm", confirm_once)


def edit_drops_the_backlog(patch):
    """A version that has been replaced no longer judges the documents that came before the edit, and still wait."""
    in_force = SpaceMatching._in_force

    def of_last_versions(self, matches, shards):
        replaced = [number for number, version in self.profiles.members.items() if version.until]
        return in_force(self, matches[~np.isin(matches["version"], replaced)], shards)

    patch.setattr(SpaceMatching, "_in_force", of_last_versions)


def replay_drops_the_fetch(patch):
    """The archive takes a replayed record for a sign that it has had all that was fetched with it."""
    add = Archive.add

    def add_unless_replayed(self, records, offsets):
        is_replay = any(staged.origin * STRIDE < self.positions[partition] for partition, staged in records)
        emptied = [(partition, staged.model_copy(update={"submission": None})) for partition, staged in records]
        add(self, emptied if is_replay else records, offsets)

    patch.setattr(Archive, "add", add_unless_replayed)
