"""Searching a space's archive."""

from support import toy


def test_a_search_gives_the_live_documents_best_first_and_becomes_a_subscription(space, boats):
    space.publish({f"boat{number}": boats[number] for number in range(4)}, title="Afloat")
    space.publish({f"star{number}": toy.text("science/space", number) for number in range(4)})
    space.withdraw("boat0")
    answer = space.call("POST", "/v1/searches", 200, json={"texts": [boats[4], boats[5]], "limit": 5})
    items = answer["items"]
    assert answer["scanned"] == 7 and len(items) == 5
    assert {item["document"] for item in items[:3]} == {"boat1", "boat2", "boat3"}
    assert [item["score"] for item in items] == sorted((item["score"] for item in items), reverse=True)
    assert (items[0]["title"], items[0]["match"], items[-1]["match"]) == ("Afloat", True, False) and items[0][
        "keywords"
    ]

    assert space.call("POST", "/v1/searches", 200, json={"profile": answer["profile"], "limit": 5})["items"] == items
    made = space.call("POST", "/v1/subscriptions", 201, json={"profile": answer["profile"], "since": "earliest"})
    alerts = space.call("GET", f"/v1/subscriptions/{made['id']}/feed", 200)["items"]
    assert {item["id"] for item in alerts} == {item["id"] for item in items if item["match"]}


def test_a_search_needs_examples_and_a_subscriber_and_sees_no_other_space(space, boats):
    assert space.call("POST", "/v1/searches", 200, json={"texts": [boats[0]]})["items"] == []
    space.call("POST", "/v1/searches", 422, json={"limit": 5})
    space.call("POST", "/v1/searches", 422, json={"texts": [boats[0]], "limit": 0})
    space.as_("device", "publisher").call("POST", "/v1/searches", 403, json={"texts": [boats[0]]})
