"""Setting aside a record that cannot be processed, so that it blocks nothing and is not lost."""

import structlog

from likewire.errors import InputError, LikewireError
from likewire.messages.control import DeadLetter
from likewire.messages.packing import unpack
from likewire.messages.records import Submission
from likewire_services.runtime import metrics
from likewire_services.storage.log import RECORD_BYTES, Entry, LogSpec
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import now_ms

log = structlog.get_logger()
_FLOOD_WINDOW_MS = 600_000
_LONGEST_KEPT = RECORD_BYTES - (64 << 10)  # a compressed batch can hold a record larger than we may write


class Flood(LikewireError):
    code = "dead_letter_flood"


class DeadLetters:
    """A flood is counted in the log itself, so restarting a service does not let it drain a little more."""

    def __init__(self, table: Table[DeadLetter], service: str, source: LogSpec, flood: int) -> None:
        self._table = table
        self._service = service
        self._source = source
        self._flood = flood
        self._count = metrics.DEAD_LETTERS.labels(service)  # exposed from the start, so that the first one is a rise

    async def add(self, entry: Entry, error: InputError, submission: Submission | None, origin: int) -> None:
        fields: dict[str, object] = {"reason": str(error)}
        if submission is not None and submission.texts is None:
            ranked = submission.model_copy(update={"rank": origin if submission.rank is None else submission.rank})
            fields |= {"space": submission.space, "submission": ranked.to_bytes()}
        elif submission is not None:
            fields |= {"space": submission.space, "reason": f"{error} (its text is not kept)"}
        elif len(entry.value or b"") <= _LONGEST_KEPT and _cannot_hold_text(entry.value or b""):
            fields["unreadable"] = entry.value
        place = {
            "service": self._service,
            "log": self._source.name,
            "partition": entry.partition,
            "offset": entry.offset,
        }
        letter = DeadLetter.checked({**place, **fields, "noted_at": now_ms()})
        if await self._table.current(letter.key):
            return
        if self._table.count(f"{self._service}/", since=f"{now_ms() - _FLOOD_WINDOW_MS:015d}") >= self._flood:
            raise Flood(
                f"{self._service} stops: {self._flood} records failed within ten minutes, the last with: {error}. "
                "Mend the cause, then replay or discard them with `likewire dead-letters`"
            )
        await self._table.put(letter)
        self._count.inc()
        log.warning("dead letter", id=letter.key, reason=letter.reason)


def _cannot_hold_text(value: bytes) -> bool:
    """True of a would-be batch of codes or withdrawals. Anything else may be text in a wrong wrapping."""
    try:
        fields = unpack(value)
    except InputError:
        return False
    return isinstance(fields, dict) and fields.keys() <= Submission.model_fields.keys() - {"texts"}
