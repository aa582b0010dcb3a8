"""What a space's latest documents are about, under any method."""

from collections import Counter
from typing import Any

from fastapi import APIRouter, Request

from likewire.model import Model
from likewire.model_file.codec import EMPTY_CODE
from likewire.model_file.stream import StreamTopic
from likewire_services.http.routes import Subscriber
from likewire_services.keyword_repository.drift import WINDOW
from likewire_services.keyword_repository.service import repository_of
from likewire_services.runtime.threads import for_request

router = APIRouter(prefix="/v1", tags=["models"])
# A stream of so few codes has hardly any topics, and lacks up to half of the documents until its next renewal.
_MOST_GROUPED = 200
_SHOWN_KEYWORDS = 12


def _counted(model: Model, codes: list[bytes]) -> list[StreamTopic]:
    firsts = Counter(model.resolve(codes).topics[:, 0].tolist())
    return [StreamTopic(name, firsts[number] / (len(codes) or 1), []) for number, name in enumerate(model.topics)]


def _grouped(model: Model, codes: list[bytes]) -> list[StreamTopic]:
    """As a profile's examples are grouped into interests, which is made for a few."""
    listed = (" ".join(word for word in model.explain(code).keywords if word[0] != "#") for code in codes)
    if not (texts := [text for text in listed if model.vocabulary.words_of(text)]):
        return []
    interests = model.profile(texts).interests
    return [StreamTopic(one.name, one.size / len(codes), list(one.keywords[:_SHOWN_KEYWORDS])) for one in interests]


@router.get("/topics")
async def list_topics(request: Request, caller: Subscriber) -> dict[str, Any]:
    """The topics of the latest documents, each with its share of them, the largest first."""
    repository = repository_of(request)
    await repository.store.catalogue.confirm()
    model = await repository.store.models.get(caller.space)
    latest = await repository.drift.newest(caller.space, model, WINDOW)
    codes = [code for _, code in latest[-WINDOW:] if code != EMPTY_CODE]
    count = len(codes)
    if model.trained:
        topics = await for_request(_counted, model, codes)
    elif count > _MOST_GROUPED and (head := repository.streams.head(caller.space, model.id)):
        stream = await repository.streams.get(caller.space, model.id, head.id)
        topics = stream.topics
        count = len(stream.codes)
    else:
        codes = codes[-_MOST_GROUPED:]
        topics = await for_request(_grouped, model, codes)
        count = len(codes)
    ranked = sorted(topics, key=lambda topic: -topic.share)
    return {"model": model.id, "documents": count, "items": [topic._asdict() for topic in ranked]}
