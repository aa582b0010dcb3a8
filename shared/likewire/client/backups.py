"""Saving a server's backup to a file, and loading one. Both need the server's first token."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from likewire.atomic import atomic_write
from likewire.client.asynchronous import AsyncClient
from likewire.client.blocking import Client
from likewire.client.publishing import batches
from likewire.messages.backup import read_backup
from likewire.messages.control import Subscription
from likewire.messages.packing import MSGPACK, pack
from likewire.progress import Progress


def save_backup(client: Client, path: Path) -> str:
    """An earlier file is replaced only by a whole one. Returns its `summary`."""
    with atomic_write(path, mode=0o600, fsync=True) as draft:
        client.request("GET", "/v1/whoami")  # the download would wait for an absent server for ever
        client.run(_download(client.asynchronous, draft))
        return summary(draft)


async def _download(client: AsyncClient, path: Path) -> None:
    with path.open("wb") as file:
        async for chunk in client.chunks("/v1/backup"):
            file.write(chunk)


def summary(path: Path) -> str:
    """Reads the whole file, so it also finds any damage."""
    with path.open("rb") as file:
        counts = Counter(name for name, _ in read_backup(file))
    webfeeds = f"{counts['webfeeds']:,} web feeds, " if counts["webfeeds"] else ""
    return f"{counts['tokens']:,} tokens, {webfeeds}{counts['subscriptions']:,} subscriptions and every model"


def restore_backup(client: Client, path: Path, key: str | None, *, check_key: bool, progress: Progress) -> None:
    """`key` is the secrets key of the server that made it. With `check_key`, a wrong one changes nothing."""

    def send(**body: object) -> None:
        if key is not None:
            body["key"] = key
        client.request("POST", "/v1/restore", content=pack(body), headers={"Content-Type": MSGPACK})

    with path.open("rb") as source:
        if check_key:
            for records in batches(_with_secrets(read_backup(source)), _size):
                send(records=records, check_only=True)
            source.seek(0)
        for records in batches(read_backup(source), _size):
            send(records=records)
            progress("Restoring", source.tell(), path.stat().st_size)


def _size(record: tuple[str, bytes]) -> int:
    return len(record[1])


def _with_secrets(records: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    for name, value in records:
        target = Subscription.from_bytes(value).deliver if name == "subscriptions" else None
        if name == "webfeeds" or (target and target.encrypted):
            yield name, value
