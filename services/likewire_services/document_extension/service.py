"""Codes to extended codes: each is resolved to keywords, and given their generalisations or its place in a stream."""

import asyncio
from collections import defaultdict
from functools import partial
from itertools import accumulate, pairwise

from likewire.matching.engine import warm_up
from likewire.messages.records import STAMPED_FORMAT, Staged, Submission
from likewire.model_file.stream import Stream
from likewire_services.runtime.dead_letters import DeadLetters
from likewire_services.runtime.models import ModelRegistry
from likewire_services.runtime.service import Task
from likewire_services.runtime.stage import StageService, Submitted
from likewire_services.runtime.stamping import Stamper
from likewire_services.runtime.streams import StreamRegistry
from likewire_services.storage import log
from likewire_services.storage.waiting import every

_MOST_INLINE = 100  # codes: they take a millisecond or two, to which a thread would add as much


def extend_all(submissions: list[Submission], stream: Stream) -> list[bytes]:
    """All at once, since a call costs as much as some 40 codes."""
    codes = [code for submission in submissions for code in submission.column("codes")]
    resolved = stream.resolve(codes, remember=False)
    ends = accumulate(map(len, submissions), initial=0)
    return [resolved.take(slice(first, end)).pack() for first, end in pairwise(ends)]


class DocumentExtension(StageService):
    name = "document-extension"
    source = log.CODES
    sink = log.EXTENDED

    def __init__(
        self, logs: log.Logs, dead_letters: DeadLetters, models: ModelRegistry, streams: StreamRegistry
    ) -> None:
        super().__init__(logs, dead_letters)
        self._models = models
        self._stamper = Stamper(streams, logs[log.RENEWALS])
        self._uses_streams = asyncio.Event()

    def tasks(self) -> list[Task]:
        return [*super().tasks(), partial(every, 1, self._stamper.preload_upcoming), self._load_kernels]

    async def _load_kernels(self) -> None:
        """They place codes in a stream much faster, and a trained model has no use for their 125 MB."""
        await self._uses_streams.wait()
        await asyncio.to_thread(warm_up)

    async def transform_all(self, records: list[Submitted]) -> list[Staged]:
        places_by_stream: defaultdict[Stream, list[int]] = defaultdict(list)
        for place, (_, submission) in enumerate(records):
            if submission.kind != "codes":
                self._stamper.note_withdrawals(submission)
                continue
            model = await self._models.get(submission.space, submission.model or "")
            if model.trained:
                stream = model.stream()
            else:
                self._uses_streams.set()
                stream = await self._stamper.stream_for(submission, model)
            places_by_stream[stream].append(place)

        outputs = [record.staged for record in records]
        for stream, places in places_by_stream.items():
            batches = [records[place].submission for place in places]
            if sum(map(len, batches)) <= _MOST_INLINE:
                extended = extend_all(batches, stream)
            else:
                extended = await asyncio.to_thread(extend_all, batches, stream)
            stamp = {} if stream.model.trained else {"v": STAMPED_FORMAT, "stream": stream.id}
            for place, resolved in zip(places, extended, strict=True):
                outputs[place] = outputs[place].model_copy(update={"resolved": resolved, **stamp})
        return outputs
