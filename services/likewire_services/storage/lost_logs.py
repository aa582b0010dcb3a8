"""Telling a new install from one whose logs are lost, where the archive and copies are all that is left."""

import re
from pathlib import Path

from likewire.errors import InputError
from likewire.messages.cursor import IDENTITY_BYTES
from likewire_services.storage.log import ALL_LOGS

ARCHIVE = "archive"
COPIES = "copies"
_IDENTITY = re.compile(f"[0-9a-f]{{{2 * IDENTITY_BYTES}}}")


def _identities(folder: Path) -> set[str]:
    """Of the logs that the folder's files derive from. They are in names, where damage to a file does not reach."""
    names = {path.parent.name for path in folder.glob(f"{ARCHIVE}/*/archive.sqlite")}
    names |= {path.stem for path in folder.glob(f"{COPIES}/*.identity")}
    return set(filter(_IDENTITY.fullmatch, names))


def _had_logs(folder: Path) -> bool:
    return bool(_identities(folder)) or any((folder / COPIES / f"{spec.name}.sqlite").exists() for spec in ALL_LOGS)


def refuse_new_logs(folder: Path, loss: str) -> None:
    """Call it before making logs. `loss` says what is not there."""
    if _had_logs(folder):
        raise _refusal(folder, loss)


def refuse_empty_brokers(cluster: Path) -> None:
    """For the folder of `likewire cluster`, before any broker's storage is formatted."""
    if not any(cluster.glob("kafka-*/data/meta.properties")) and any(map(_had_logs, cluster.glob("*"))):
        raise InputError(
            f"Kafka's data is missing from {cluster}, so the replicas' folders there may be all that is left of it. "
            "They are untouched. Bring it back; or, to start afresh or restore a backup, move that whole folder away",
            code="lost_logs",
        )


def bind_to_logs(folder: Path, identity: bytes, where: str) -> None:
    """Note which logs the folder's files derive from, and refuse any others."""
    known = _identities(folder)
    if known and identity.hex() not in known:
        raise _refusal(folder, f"{where} holds other logs than this server had")
    (folder / COPIES).mkdir(exist_ok=True)
    (folder / COPIES / f"{identity.hex()}.identity").touch()


def _refusal(folder: Path, loss: str) -> InputError:
    return InputError(
        f"{loss}, so {ARCHIVE}/ and {COPIES}/ in {folder} may be all that is left of its data. They are untouched. "
        "Bring the logs back; or, to start afresh or restore a backup, move those two folders away",
        code="lost_logs",
    )
