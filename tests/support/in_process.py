"""The embedded runtime with three partitions, in the test's own loop, so that a test can reach into it."""

from contextlib import asynccontextmanager

import httpx

from likewire.messages.batch import Item
from likewire.messages.records import Submission
from likewire_services.app import wiring
from likewire_services.runtime.settings import Settings
from likewire_services.storage import log
from support import toy

TOKEN = "t" * 32


@asynccontextmanager
async def serving(folder, **settings):
    folder.mkdir(exist_ok=True)
    toy.model().save(folder / "model")
    settings = Settings(data=folder, port=0, model=folder / "model", operator_token=TOKEN, **settings)
    async with wiring.embedded(settings, partitions=3) as process, process.running() as url:
        await process.ready()
        headers = {"Authorization": f"Bearer {TOKEN}"}
        async with httpx.AsyncClient(base_url=url, headers=headers, timeout=60, verify=False) as http:
            profile = toy.model().profile(toy.texts("sport/sailing", 5), strictness="many")
            yield (
                process,
                http,
                (await http.post("/v1/subscriptions", json={"profile": profile.to_dict()})).json()["id"],
            )


def gateway_of(process):
    return process.public.state.gateway


def logs_of(process):
    return process.public.state.keyword_repository.logs


async def write(process, ids, model=None, publisher="p", space="default", **others):
    """As a gateway that writes to the log directly would."""
    model = model or toy.model()
    items = [Item(id_, model.encode(toy.text("sport/sailing", 1000))) for id_ in ids]
    kind = "texts" if "texts" in others else "codes"
    submission = Submission.of(items, model.id, kind=kind, space=space, publisher=publisher, **others)
    await logs_of(process)[log.SUBMISSIONS].append(submission.to_bytes(), key=submission.key)


async def documents(http, subscription):
    return [item["document"] for item in (await http.get(f"/v1/subscriptions/{subscription}/feed")).json()["items"]]
