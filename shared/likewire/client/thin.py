"""A client for devices that cannot afford a whole model: it fetches each part when a text first needs it.

With a `pks` model it fetches the topic sets' lists, then only those of the topics that a text triggers. Its code is
valid, but may name another topic than the whole model's would. With a `weighted` model it skips the parts that only
profiles use and the lists of topics that no text had, and its codes are exactly the whole model's. So are those
of a `general` model, of which it fetches the words and their appeal, and the irregular forms only to deny a word. It
fetches nothing of a model that comes with likewire.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from likewire.client.blocking import Client
from likewire.client.models import SHA256, ModelCache, bundled_model, newest_first
from likewire.client.publishing import Publication, batches, publication_bytes
from likewire.client.sent import SentCodes
from likewire.errors import InputError
from likewire.methods.pks.codec import PksCodec, list_name
from likewire.methods.pks.topic_sets import TwoLevelEncoder
from likewire.model import Model
from likewire.model_file.abstract import checked_texts
from likewire.model_file.container import damaged, model_id, part_hashes
from likewire.model_file.vocabulary import Vocabulary
from likewire.text.tokens import tokens
from likewire.user_folders import cache_folder

Get = Callable[[str], bytes]  # from a route to the body of the server's answer
_KEPT_MEMOS = 8


class RemoteParts(Mapping[str, bytes]):
    """A model's parts: from memory, else the disk, else the keyword repository. Each is verified against its hash."""

    def __init__(self, id: str, get: Get, cache: ModelCache) -> None:
        self._route = f"/v1/models/{quote(id, safe='')}"
        self._get = get
        self._cache = cache
        self.manifest = cache.manifest(id) or get(f"{self._route}/manifest")
        if model_id(self.manifest) != id:
            raise damaged(f"the server sent another manifest than that of {id}")
        self.hashes = part_hashes(self.manifest)
        self._held: dict[str, bytes] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self.hashes)

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, name: str) -> bytes:
        if name not in self._held:
            self.keep(name, self.peek(name))
        return self._held[name]

    def peek(self, name: str) -> bytes:
        """A part, without keeping it."""
        if (part := self._cache.parts({name: self.hashes[name]}).get(name)) is None:
            part = self._get(f"{self._route}/lists/{name}")
            if sha256(part).hexdigest() != self.hashes[name]:
                raise damaged(f"the part {name!r} that the server sent does not have its hash")
        return part

    def keep(self, name: str, part: bytes) -> None:
        self._held[name] = part
        if not self._cache.parts({name: self.hashes[name]}) or not self._cache.manifest(model_id(self.manifest)):
            self._cache.store(Model(self.manifest, {name: part}))


class ThinModel:
    """Encodes as a `Model` does. Any call may fetch parts through `get`, and raises what that raises."""

    def __init__(self, id: str, get: Get, folder: Path | None = None) -> None:
        self.id = id
        self.folder = folder or cache_folder()
        self._get = get
        self.model = bundled_model(id) or Model(self.parts.manifest, self.parts)
        self.language = self.model.language

    @cached_property
    def parts(self) -> RemoteParts:
        return RemoteParts(self.id, self._get, ModelCache(self.folder))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.model.vocabulary

    @cached_property
    def _encoder(self) -> TwoLevelEncoder:
        return TwoLevelEncoder(self.model)

    def encode(self, text: str, deny: Iterable[str] = ()) -> bytes:
        return self.encode_many([text], deny)[0]

    def encode_many(self, texts: Iterable[str], deny: Iterable[str] = ()) -> list[bytes]:
        if self.model.method != "pks":
            return self.model.encode_many(texts, deny)
        forms: set[str] = set()
        if deny:  # only the vocabulary knows every form of a denied word
            words = self.model.vocabulary.denied(deny).words
            forms = {form for form, word in self.model.vocabulary.forms.items() if word in words}
        return [self._encoder.encode(text, forms) for text in checked_texts(texts)]


class Comparer:
    """Finds the keywords that other devices' codes have in common with this device's own documents.

    A `pks` list with no keyword in those documents can never give one. Only its hash is kept, so that it is not
    fetched again, for this model or a later one, until the documents change.
    """

    def __init__(self, thin: ThinModel, texts: Iterable[str]) -> None:
        self._thin = thin
        self._own = frozenset(token for text in checked_texts(texts) for token in tokens(text))
        self._memo = thin.folder / "unrelated" / sha256(" ".join(sorted(self._own)).encode()).hexdigest()
        self._unrelated = _read_memo(self._memo)
        self._shared: dict[str, dict[int, str]] = {}

    def common(self, code: bytes) -> list[str]:
        model = self._thin.model
        if not isinstance(codec := model.codec, PksCodec):
            return list(filter(None, map(self._own_keywords.get, model.explain(code).keywords)))
        columns, faults = codec.layout.read([code])
        if faults:
            raise InputError(f"the code is malformed: {faults[0]}", code="malformed_code")
        shared = (
            keyword
            for _, levels, topics, masks in columns
            for bit, keyword in self._shared_with(
                list_name(int(levels[0]) // codec.topics_per_code, int(topics[0]))
            ).items()
            if int(masks[0]) >> bit & 1
        )
        return list(dict.fromkeys(shared))

    @cached_property
    def _own_keywords(self) -> dict[str, str]:
        """How to show each. A hashed word has the spelling of the own word with its hash."""
        vocabulary = self._thin.vocabulary
        return {
            vocabulary.readable[word]: vocabulary.readable[word] if word < vocabulary.listed else spelling
            for token in sorted(self._own, reverse=True)
            for word, spelling in vocabulary.spelled(token)
        }

    def _shared_with(self, name: str) -> dict[int, str]:
        """The keywords of a list that the own documents hold, by their bits."""
        parts = self._thin.parts
        if name not in parts.hashes:
            raise damaged(f"its part {name!r} is missing")
        if name not in self._shared and parts.hashes[name] not in self._unrelated:
            listed = Vocabulary(part := parts.peek(name))
            bits = sorted({bit for form, bit in listed.forms.items() if form in self._own})
            self._shared[name] = {bit: listed.readable[bit] for bit in bits}
            if bits:
                parts.keep(name, part)
            else:
                self._remember(parts.hashes[name])
        return self._shared.get(name, {})

    def _remember(self, digest: str) -> None:
        self._unrelated.add(digest)
        with suppress(OSError):  # forgetting costs only another fetch
            self._memo.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with self._memo.open("a") as memo:
                memo.write(f"{digest}\n")
            memos = [path for path in newest_first(self._memo.parent, SHA256) if _read_memo(path)]
            for outdated in memos[_KEPT_MEMOS:]:
                outdated.unlink()


def _read_memo(path: Path) -> set[str]:
    """Its hashes, or none if the file is anything but a list of hashes."""
    with suppress(OSError, UnicodeError):
        if all(map(SHA256.fullmatch, digests := path.read_text("ascii").split())):
            return set(digests)
    return set()


class ThinClient:
    """Publishes and compares through `client`, and keeps the parts that it fetches in `folder`."""

    def __init__(self, client: Client, folder: Path | None = None) -> None:
        self._client = client
        self._folder = folder
        self._model: ThinModel | None = None

    def model(self, id: str | None = None) -> ThinModel:
        """A model of the server's; by default the active one."""
        id = id or self._client.describe_model()["id"]
        if self._model is None or self._model.id != id:
            self._model = ThinModel(id, lambda route: self._client.request("GET", route).content, self._folder)
        return self._model

    def comparer(self, texts: Iterable[str], model: str | None = None) -> Comparer:
        return Comparer(self.model(model), texts)

    def publish(self, documents: Iterable[Publication], *, deny: Collection[str] = ()) -> int:
        """Encode here and send the codes. Returns how many the server now has."""
        count = 0
        model = self.model()
        for batch in batches(documents, publication_bytes):
            sent = SentCodes()  # a small device remembers no earlier batch
            while self._client.run(sent.send(self._client.asynchronous, sent.plan(batch, model, deny))):
                model = self.model()
            count += len(batch)
        return count
