"""Searching files of codes. They are read whole, so whoever offers one learns nothing of the search."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import Any

from likewire import limits
from likewire.errors import InputError, reason_of
from likewire.methods.general.layout import LEAST_BUDGET
from likewire.model import Model
from likewire.model_file.ragged import Array
from likewire.profile import Profile
from likewire.search.code_file import MAGIC, CodeFile
from likewire.search.ranking import rank_codes
from likewire.webfeeds.addresses import is_web_address, shown_source

_TIMEOUT_SECONDS = 30


def load_collection(source: str) -> CodeFile:
    """From a path, or an http or https address."""
    try:
        if is_web_address(source):
            return CodeFile.from_bytes(_download(source))
        limits.COLLECTION_BYTES.check(Path(source).stat().st_size)
        with Path(source).open("rb") as file:
            return CodeFile.from_bytes(file.read(limits.COLLECTION_BYTES.most))
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}", code="unreadable_file") from error
    except InputError as error:
        raise InputError(f"{shown_source(source)}: {error}", code=error.code) from None


def is_code_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def _download(url: str) -> bytes:
    import httpx

    data = bytearray()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=_TIMEOUT_SECONDS) as response:
            if not response.is_success:
                raise InputError(f"the answer was {response.status_code}", code="unreadable_file")
            for piece in response.iter_bytes():
                data += piece
                limits.COLLECTION_BYTES.check(len(data))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"it cannot be fetched: {reason_of(error)}", code="unreadable_file") from None
    return bytes(data)


def model_of(source: str, collection: CodeFile, models: Sequence[Model]) -> Model:
    """One of those given, or the English starter. Another language's is not built, since two builds may differ."""
    for model in models:
        if model.id == collection.model:
            return model
    if collection.budget in range(LEAST_BUDGET, limits.CODE_BYTES.most + 1):
        starter = Model.starter(budget=collection.budget)
        if starter.id == collection.model:
            return starter
    about = f"the model {collection.model[:32]!r}, of the language {collection.language[:35]!r}"
    raise InputError(f"{shown_source(source)} was made with {about}: give that one with --model", code="unknown_model")


def search_collections(
    collections: Mapping[str, CodeFile], models: Sequence[Model], profile_for: Callable[[Model], Profile], top: int
) -> list[dict[str, Any]]:
    """The best of all, best first. Those of one model are ranked as one collection."""
    by_model: dict[Model, list[str]] = {}
    for source, collection in collections.items():
        by_model.setdefault(model_of(source, collection, models), []).append(source)
    found: list[dict[str, Any]] = []
    for model, sources in by_model.items():
        starts = list(accumulate((len(collections[source].codes) for source in sources), initial=0))
        codes = list(chain.from_iterable(collections[source].codes for source in sources))
        profile = profile_for(model)
        titles = [title for source in sources for title in collections[source].titles()] if profile.rules else []
        for place, score, match, reason in rank_codes(model, profile, codes, top, partial(_decoded, titles)):
            number = bisect_right(starts, place) - 1
            collection = collections[sources[number]]
            own = place - starts[number]
            names = {"title": collection.text("titles", own), "url": collection.text("urls", own)}
            where = {"collection": shown_source(sources[number]), "number": own + 1}
            found.append(names | where | {"score": score, "match": match} | reason._asdict())
    return sorted(found, key=lambda hit: -hit["score"])[:top]


def _decoded(titles: list[bytes], rows: Array) -> list[str]:
    return [titles[row].decode(errors="replace") for row in rows.tolist()]
