"""The Python client against a real server."""

import base64
from itertools import islice

import pytest

import likewire
from likewire.client.publishing import Publication
from support import toy
from support.devices import LosingAnswers

pytestmark = pytest.mark.server


def about_space(count, first=0):
    return [
        Publication(f"{first + i:08}", text) for i, text in enumerate(toy.texts("science/space", count, 1000 + first))
    ]


def replace_model(space):
    """Activate another model, and retire the first."""
    space.call("PUT", "/v1/models/current", 200, json={"id": space.push(new := toy.model(first=100))["id"]})
    space.http.delete(f"/v1/models/{toy.model().id}").raise_for_status()
    return new


def test_no_text_is_sent_unless_asked(space, wire):
    examples = toy.texts("science/space", 5, first=500)
    [document] = about_space(1)
    with likewire.Client(wire.url, space.token) as client:
        subscription = client.subscribe(examples)["id"]
        client.publish([document])
        assert not any(text[:40].encode() in wire.up for text in (*examples, document.text))
        client.publish([Publication("as text", document.text)], send_text=True)
        first, second = islice(client.notifications(subscription), 2)
        assert document.text.encode() in wire.up and first.code == second.code
        client.withdraw([document.id])
    assert space.documents(subscription) == ["as text"]


def test_a_stream_that_is_cut_again_and_again_has_no_gap_or_repeat(space, stargazer, wire):
    with likewire.Client(space.url, space.token) as publisher, likewire.Client(wire.url, space.token) as reader:
        stream = reader.notifications(stargazer)
        got = []
        for turn in range(5):
            publisher.publish(about_space(40, first=40 * turn))
            got += [found.document for found in islice(stream, 15)]
            wire.cut()
        expected = space.documents(stargazer)
        got += [found.document for found in islice(stream, len(expected) - len(got))]
    assert got == expected and len(expected) > 150


def test_a_publisher_whose_model_is_retired_encodes_again(space, stargazer):
    with likewire.Client(space.url, space.token) as client:
        client.publish(about_space(1))
        new = replace_model(space)
        client.publish(about_space(1, first=1))
    assert [found["model"] for found in space.feed(stargazer)] == [toy.model().id, new.id]


def test_a_retry_across_a_retirement_notifies_once(space, stargazer):
    def meanwhile():
        link.losing = False
        before.extend(space.feed(stargazer))
        replace_model(space)

    link = LosingAnswers(meanwhile)
    before = []
    with likewire.Client(space.url, space.token, transport=link) as client:
        client.publish(about_space(5))
    assert before and [found["revision"] for found in space.feed(stargazer)] == [found["revision"] for found in before]


def test_publishing_the_same_again_after_a_change_of_model_notifies_only_of_what_changed(space, stargazer):
    same, edited, new = about_space(3)
    with likewire.Client(space.url, space.token) as client:
        client.publish([same, edited])
        read = space.feed(stargazer)[-1]["cursor"]
        model = replace_model(space)
        for _ in range(2):
            client.publish([same, Publication(edited.id, new.text), new])
    found = [(item["document"], item["model"]) for item in space.feed(stargazer, read)]
    assert found == [(edited.id, model.id), (new.id, model.id)]


def test_publishing_and_local_matching_cost_at_most_36_bytes_a_document(own_server, wire):
    """Both directions, headers included, in the worst case: all codes but one as long as the budget allows."""
    model = likewire.Model.starter()
    space = own_server.new_space(model)
    words = model.vocabulary.readable
    many = [" ".join(words[first:30_000:200]) for first in range(2000, 2200)]
    texts = ["", *[text for text in many if len(model.encode(text)) == 20][:99]]
    assert list(map(len, model.encode_many(texts))) == [1] + [20] * 99  # unequal, so the batch carries their sizes
    documents = [Publication(f"{number:08}", text) for number, text in enumerate(texts)]
    with likewire.Client(wire.url, space.new_token("gateway-1", ["publisher", "subscriber"])) as client:
        client.model()
        cursor = client.codes("now").cursor
        start = wire.size()
        client.publish(documents)
        publishing = wire.size() - start
        [batch] = client.codes(cursor, wait=25).batches
        matching = wire.size() - start - publishing
        assert (client.traffic.sent, client.traffic.received) == (len(wire.up), len(wire.down))
    print(f"bytes a document: publishing {publishing / 100}, local matching {matching / 100}")
    assert batch.column("codes") == model.encode_many(texts)
    assert publishing <= 3600 and matching <= 3600


def test_a_notification_holds_the_code_that_was_sent(space, stargazer):
    [document] = about_space(1)
    with likewire.Client(space.url, space.token) as client:
        client.publish([document], deny=["orbit"])
        [found] = client.feed(stargazer).items
    assert base64.b64decode(found.code) == toy.model().encode(document.text, ["orbit"])


def test_examples_whose_words_the_model_mostly_lacks_give_a_warning(space, recwarn):
    known = toy.text("science/space")
    with likewire.Client(space.url, space.token) as client:
        subscription = client.subscribe([known])["id"]
        assert not [warning for warning in recwarn if "knows only" in str(warning.message)]
        with pytest.warns(UserWarning, match="knows only"):
            client.change_subscription(subscription, [known + " Segelboot" * 1000])
