import pytest

from likewire.client.blocking import Client
from likewire.client.publishing import Publication
from support import toy
from support.traffic import INTERESTS, hits, pool, publishers, steady
from support.waits import until

pytestmark = pytest.mark.server


def test_a_push_an_activation_and_a_rollback_lose_and_repeat_nothing(space, tmp_path):
    old = space.model
    new = toy.model(first=100)
    # Which model a client or the server encodes with is theirs to say, so take texts on which the two agree.
    disputed = set().union(*(hits(topic, old) ^ hits(topic, new) for topic in INTERESTS))
    texts = [text for text in pool() if text not in disputed]
    stale, updating, sending_text = publishers(space)

    def never_updates(batch):
        stale.publish(batch, old)
        return old

    def through(client, **options):
        return lambda batch: client.publish(map(Publication, batch, batch.values()), **options) and old

    def models_heard(sender):
        """In order, with each run of one model as one."""
        models = [each["model"] for each in list(traffic.streams[0].received) if each["document"].startswith(sender)]
        return [model for model, before in zip(models, [None, *models], strict=False) if model != before]

    with (
        Client(space.url, updating.token, cache=tmp_path) as device,
        Client(space.url, sending_text.token, cache=tmp_path) as thin,
    ):
        senders = {"old": never_updates, "new": through(device), "texts": through(thin, send_text=True)}
        with steady(space, senders, texts) as traffic:
            space.push(new)
            traffic.flows()
            assert models_heard("new") == models_heard("texts") == [old.id]
            for history in ([old.id, new.id], [old.id, new.id, old.id]):
                space.call("PUT", "/v1/models/current", 200, json={"id": history[-1]})
                until(lambda history=history: models_heard("new") == models_heard("texts") == history)
    assert models_heard("old") == [old.id]
