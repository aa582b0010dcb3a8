"""Each space's traffic of the last hour, counted as it is archived: a sum on demand could read a million rows."""

from collections import defaultdict

from likewire.messages.selection import Traffic

MINUTES = 60
MINUTE_MS = 60_000


class TrafficCounter:
    def __init__(self) -> None:
        self._minutes: defaultdict[int, dict[str, tuple[int, int]]] = defaultdict(dict)

    def count(self, space: str, at: int, documents: int, code_bytes: int) -> None:
        spaces = self._minutes[at // MINUTE_MS]
        counted = spaces.get(space, (0, 0))
        spaces[space] = counted[0] + documents, counted[1] + code_bytes

    def forget_old(self, now_ms: int) -> None:
        for minute in [minute for minute in self._minutes if minute <= now_ms // MINUTE_MS - MINUTES]:
            del self._minutes[minute]

    def last_hour(self, space: str, now_ms: int) -> Traffic:
        first = now_ms // MINUTE_MS - MINUTES + 1
        counts = [self._minutes.get(minute, {}).get(space, (0, 0)) for minute in range(first, first + MINUTES)]
        return Traffic(documents=[each[0] for each in counts], code_bytes=[each[1] for each in counts])
