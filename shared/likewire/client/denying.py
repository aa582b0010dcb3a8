"""Whether a title, preview or link would give a denied word away."""

from collections.abc import Callable, Collection
from urllib.parse import unquote

from likewire.client.encoders import Encoder
from likewire.text.stems import stemmer
from likewire.text.tokens import tokens


def deny_filter(model: Encoder, deny: Collection[str]) -> Callable[[str], bool]:
    """A test for every form that the model keeps out of a code, and for every word with a denied one's stem."""
    if not deny:
        return lambda text: False
    vocabulary = model.vocabulary
    denied = vocabulary.denied(deny)
    stem = stemmer(model.language)
    stems = set(stem(tokens(" ".join(deny))))

    def denies(text: str) -> bool:
        readable = f"{text} {unquote(text)}"  # in a link, `%20` would hide the word that follows it
        return vocabulary.denies(denied, readable) or not stems.isdisjoint(stem(tokens(readable)))

    return denies
