"""Each reader's cursor, and the latest notifications, so that `fetch` and `mark` can look one up."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from pathlib import Path

from likewire.agent.state import State
from likewire.client.events import Event, Gap
from likewire.messages.pages import InboxItem, Notification

_KEPT = 10_000
_LISTED = "inbox/"  # before a reader's id, so that the reader itself still gets what was only listed


class Inbox:
    def __init__(self, folder: Path) -> None:
        self._state = State(folder / "inbox.db")

    def close(self) -> None:
        self._state.close()

    def cursor(self, reader: str) -> str | None:
        return self._state.get(reader)

    def set_cursor(self, reader: str, cursor: str | None) -> None:
        self._state.set(reader, cursor)

    def find(self, id: str) -> Notification | None:
        row = self._state.db.execute("SELECT body FROM notifications WHERE id = ? ORDER BY rowid DESC", [id]).fetchone()
        return Notification.model_validate_json(row[0]) if row else None

    def readers(self, id: str) -> list[str]:
        """Those that got this notification: a subscription's id, or an agent's name."""
        rows = self._state.db.execute("SELECT reader FROM notifications WHERE id = ?", [id])
        return list(dict.fromkeys(reader.removeprefix(_LISTED) for (reader,) in rows))

    def keep_listed(self, item: InboxItem) -> None:
        """An item of the server's inbox."""
        notification = Notification.model_validate(item.model_dump())
        self._keep([_LISTED + match.id for match in item.subscriptions], notification)

    async def read(
        self,
        reader: str,
        events: AsyncGenerator[Event, None],
        show: Callable[[Notification | Gap], None],
    ) -> None:
        """Show each event, then record it: a crash between the two repeats one, and none is ever skipped."""
        async with aclosing(events):
            async for event in events:
                if isinstance(event, Gap):
                    show(event)
                elif isinstance(event, Notification) and not self._has(reader, event):
                    show(event)
                    self._keep([reader], event)
                if event.cursor:
                    self.set_cursor(reader, event.cursor)

    def _has(self, reader: str, notification: Notification) -> bool:
        query = "SELECT 1 FROM notifications WHERE id = ? AND reader = ? AND revision = ?"
        return bool(self._state.db.execute(query, [notification.id, reader, notification.revision]).fetchone())

    def forget(self, reader: str) -> None:
        """For a reader whose server has been replaced, so that its cursor and revisions mean nothing."""
        with self._state.db as db:
            db.execute("DELETE FROM notifications WHERE reader = ?", [reader])
        self.set_cursor(reader, None)

    def _keep(self, readers: list[str], notification: Notification) -> None:
        body = notification.model_dump_json()
        with self._state.db as db:
            for reader in readers:
                values = [notification.id, reader, notification.revision, body]
                row = db.execute("INSERT OR REPLACE INTO notifications VALUES (?, ?, ?, ?)", values).lastrowid
                db.execute("DELETE FROM notifications WHERE rowid <= ? - ?", [row, _KEPT])
