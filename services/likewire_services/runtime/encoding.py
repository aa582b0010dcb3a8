"""Texts to codes: the work of topic identification, which a gateway takes over for large texts."""

from hashlib import blake2b

from likewire.messages.packing import pack_column
from likewire.messages.records import Submission
from likewire.model import Model


def encoded(model: Model, submission: Submission) -> Submission:
    texts = submission.texts or []
    digests = [blake2b(text.encode(), digest_size=8).digest() for text in texts]
    codes = pack_column(model.encode_many(texts))
    return submission.model_copy(
        update={"kind": "codes", "texts": None, "codes": codes, "digests": pack_column(digests)}
    )
