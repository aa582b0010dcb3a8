"""What an agent would disclose, worked out on a copy of its state. Nothing is sent or kept."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from likewire.agent.agent import AgentOptions, build_profile, last_models, settled_scan, state_path
from likewire.agent.feed_reader import fetch_options, remembered
from likewire.agent.folder import Folder, Scope, documents_in
from likewire.agent.outbox import Outbox, OutboxEntry
from likewire.agent.state import State
from likewire.client.asynchronous import AsyncClient
from likewire.client.local import state_folder
from likewire.client.models import ModelCache
from likewire.client.transport import Unreachable
from likewire.errors import InputError
from likewire.explaining import explained
from likewire.model import Model
from likewire.profile import Profile
from likewire.space_models import SpaceModels
from likewire.user_folders import cache_folder


@dataclass(frozen=True)
class DryRun:
    model: Model  # the active one
    deny: tuple[str, ...]
    entries: list[OutboxEntry]
    profile: Profile | None

    def explained_entries(self) -> Iterator[tuple[OutboxEntry, dict[str, Any] | None]]:
        """Each with what its code holds, if its model is at hand."""
        cache = ModelCache(cache_folder())
        for place, alike in groupby(self.entries, lambda entry: entry.place):
            texts = _texts_in(Path(place))
            for entry in alike:
                held = None
                if entry.code and (
                    own := self.model if entry.model == self.model.id else cache.load(entry.model or "")
                ):
                    held = explained(own, entry.code, texts.get(entry.part, ""), self.deny)
                yield entry, held


async def dry_run_of(
    scope: Scope, options: AgentOptions, connect: Callable[[], AsyncClient], note: Callable[[str], None]
) -> DryRun:
    with closing(State(state_path(state_folder(), scope.folder), scratch=True)) as state:
        outbox = Outbox(state, options.disclosure)
        folder = Folder(scope, state, outbox, options.waits, note)
        models = await _models(connect, state, note)
        space = SpaceModels.of(*models)
        await settled_scan(folder, space, options.waits)
        profile = await build_profile(folder, space, options, remembered(state, options.reset))
        return DryRun(models[0], options.disclosure.deny, outbox.entries(), profile)


async def _models(connect: Callable[[], AsyncClient], state: State, note: Callable[[str], None]) -> list[Model]:
    """The server's, if there is one. The subscription's options go into `state`."""
    try:
        async with connect() as client:
            await fetch_options(client, state)
            return [await client.model(id) for id in (await client.space_models()).ids.values()]
    except (Unreachable, InputError) as error:
        if error.code not in ("unavailable", "no_token"):
            raise
        last = list(filter(None, map(ModelCache(cache_folder()).load, (last_models(state) or {}).values())))
        note(f"With no server to ask, this uses the {'last' if last else 'starter'} model.")
        return last or [Model.starter()]


def _texts_in(path: Path) -> dict[str, str]:
    """By part. A file that is away keeps its codes, though its words are not at hand."""
    try:
        return {document.id: document.text for document in documents_in(path)}
    except (OSError, InputError):
        return {}
