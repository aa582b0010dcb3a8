"""What a code discloses, for the owner of its text. Devices that only encode use this, so it imports little."""

from collections.abc import Iterable
from typing import Any

from likewire.model import Model


def explained(model: Model, code: bytes, text: str, deny: Iterable[str] = ()) -> dict[str, Any]:
    """`topics` and `keywords`. A word that is sent as a hash is spelled as in the text, and `hashed` gives its hash."""
    topics, keywords = model.explain(code)
    vocabulary = model.vocabulary
    if model.trained or all(keyword in vocabulary.forms for keyword in keywords):
        return {"topics": topics, "keywords": keywords}
    spellings = {
        vocabulary.readable[word]: spelling
        for keyword in model.example(text, deny)["keywords"]
        for word, spelling in vocabulary.spelled(keyword)
    }
    hashed = {spellings.get(keyword, keyword): keyword for keyword in keywords if keyword not in vocabulary.forms}
    return {"topics": topics, "keywords": [spellings.get(keyword, keyword) for keyword in keywords], "hashed": hashed}


def hashes_line(hashed: dict[str, str]) -> str:
    listed = ", ".join(f"{spelling} ({number})" for spelling, number in hashed.items())
    return f"{listed}: sent as a hash, which anyone can test a guess against"
