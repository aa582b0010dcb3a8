"""What a document gives away besides its code, and the words that nothing may give away."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from likewire import limits
from likewire.client.denying import deny_filter
from likewire.client.encoders import Encoder
from likewire.errors import InputError
from likewire.text.document import Document
from likewire.text.folders import opened, read_bytes
from likewire.text.tokens import runs


@dataclass(frozen=True)
class Disclosure:
    titles: bool = False
    previews: bool = False
    deny: tuple[str, ...] = ()

    def title(self, document: Document, model: Encoder) -> str | None:
        if not self.titles or deny_filter(model, self.deny)(document.title):
            return None
        return limits.clip(document.title, limits.TITLE_BYTES.most) or None

    def title_and_url(self, document: Document, url: str | None, model: Encoder) -> tuple[str | None, str | None]:
        """A record's own link says as much as its title, so it goes only with that."""
        title = self.title(document, model)
        return title, self.url(url or (document.url if title else None), model)

    def preview(self, document: Document, model: Encoder) -> str | None:
        if not self.previews:
            return None
        from likewire.extracts.sentences import key_sentence

        return key_sentence(document.text, model.language, unfit=deny_filter(model, self.deny)) or None

    def url(self, url: str | None, model: Encoder) -> str | None:
        if not url or len(url.encode(errors="replace")) > limits.URL_BYTES.most or deny_filter(model, self.deny)(url):
            return None
        return limits.clip(url, limits.URL_BYTES.most)


def deny_list(words: Iterable[str] = (), file: Path | None = None) -> tuple[str, ...]:
    """Every word given, and every word in the file, however they are separated."""
    listed = " ".join(words)
    if file:
        from likewire.text.decoding import decode

        try:
            with opened(file) as stream:
                listed += " " + decode(read_bytes(stream, limits.FILE_BYTES) or b" ")
        except InputError as error:
            raise InputError(f"cannot read the deny-list {file}: {error}", code=error.code) from None
    return tuple(sorted(set(runs(listed))))
