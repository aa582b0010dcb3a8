"""The topics' health over HTTP."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request

from likewire_services.http.routes import Operator
from likewire_services.keyword_repository.drift import LEAST_WINDOW, MOST_WINDOW, WINDOW
from likewire_services.keyword_repository.service import repository_of
from likewire_services.runtime.models import CURRENT

router = APIRouter(prefix="/v1", tags=["models"])


@router.get("/topics/health")
async def topics_health(
    request: Request,
    caller: Operator,
    model: Annotated[str, Query(max_length=64)] = CURRENT,
    window: Annotated[int, Query(ge=LEAST_WINDOW, le=MOST_WINDOW)] = WINDOW,
) -> dict[str, Any]:
    """Whether a model still fits what is published, and which topics to split, merge or retrain."""
    repository = repository_of(request)
    await repository.store.catalogue.confirm()
    return (await repository.drift.health(caller.space, model, window)).to_dict()
