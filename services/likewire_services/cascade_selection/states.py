"""A batch's keys and states as arrays, the form in which the archive stores them."""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from likewire.messages.identity import document_keys
from likewire.messages.packing import pack
from likewire.messages.records import Submission
from likewire_services.cascade_selection.revisions import NO_VERSION, DocumentState, EntryKind, resolve_revision

STATE = np.dtype(list(zip(DocumentState._fields, ("u1", "<u4", "<u8", "<u8", "<i8", "<i8"), strict=True)))
_KEY = np.dtype([("hash", "<u8"), ("check", "<u4")])
_ODD = np.uint64(0x9E3779B97F4A7C15)


def keys_of(submission: Submission) -> NDArray[np.void]:
    sources = submission.column("sources")
    ids = submission.column("ids")
    if submission.publishers is None:
        keys = document_keys(submission.space, submission.publisher, sources, ids)
    else:
        each = zip(submission.item_publishers(), sources, ids, strict=True)
        keys = [document_keys(submission.space, publisher, [source], [id_])[0] for publisher, source, id_ in each]
    return np.frombuffer(b"".join(keys), _KEY)


def _hash(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest(), "little")


def _fingerprints(submission: Submission, seed: bytes, contents: list[bytes]) -> NDArray[np.uint64]:
    """They are compared only between one publisher's revisions of one document, so a quick mix is safe enough."""
    words = np.array(contents, "S24").view("<u8").reshape(-1, 3)
    mixed = np.fromiter(map(len, contents), np.uint64, len(contents)) + np.uint64(_hash(seed))
    for word in words.T:
        for _ in range(2):  # after one round, a change in the top bits could still be cancelled by the next word
            mixed *= _ODD
            mixed ^= mixed >> np.uint64(32)
        mixed ^= word
    if submission.titles or submission.urls or submission.previews:
        described = zip(*map(submission.column, ("titles", "urls", "previews")), strict=True)
        mixed ^= np.array([_hash(pack(fields)) if any(fields) else 0 for fields in described], np.uint64)
    return mixed


def arriving_states(submission: Submission, origin: int) -> tuple[NDArray[np.uint64], NDArray[np.void]]:
    """Each item's hash and state. Of items with one identity, all but the one that wins are ignored."""
    keys = keys_of(submission)
    states = np.zeros(len(submission), STATE)
    states["kind"] = EntryKind.WITHDRAWAL if submission.kind == "withdrawals" else EntryKind.DOCUMENT
    states["check"] = keys["check"]
    states["rank"] = origin if submission.rank is None else submission.rank
    states["version"] = [NO_VERSION if v is None else v for v in submission.versions or [None]]
    if submission.kind == "codes":
        states["fingerprint"] = _fingerprints(submission, (submission.model or "").encode(), submission.column("codes"))
    if submission.digests:
        states["text_fingerprint"] = _fingerprints(submission, b"", submission.column("digests"))
    hashes = keys["hash"].copy()
    ordered = np.sort(hashes)
    if (ordered[1:] == ordered[:-1]).any():
        _keep_winners(keys, states)
    return hashes, states


def _keep_winners(keys: NDArray[np.void], states: NDArray[np.void]) -> None:
    winners: dict[tuple[int, int], int] = {}
    for item, key in enumerate(keys.tolist()):
        if (earlier := winners.setdefault(key, item)) != item:
            replaces, state = resolve_revision(
                DocumentState(*states[item].item()), DocumentState(*states[earlier].item())
            )
            winner, loser = (item, earlier) if replaces else (earlier, item)
            winners[key] = winner
            states[winner] = state
            states["kind"][loser] = EntryKind.IGNORED
