"""What makes two documents the same one."""

from collections.abc import Sequence
from hashlib import blake2b

KEY_BYTES = 12


def document_keys(space: str, publisher: str, sources: Sequence[bytes], ids: Sequence[bytes]) -> list[bytes]:
    """A document's key, in hex, is its notifications' id. Names hold no slash, and no UTF-8 holds 0xFF."""
    owner = blake2b(f"{space}/{publisher}/".encode(), digest_size=KEY_BYTES).copy
    keys = []
    for source, id_ in zip(sources, ids, strict=True):
        key = owner()
        key.update(source + b"\xff" + id_)
        keys.append(key.digest())
    return keys
