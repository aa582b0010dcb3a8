"""What a publisher sees of its own documents, and an operator of the space's."""

import base64

from support import toy
from support.subjects import FOOTBALL, VOLCANOES
from support.waits import until


def listed(caller, limit):
    items = []
    page = {"next": ""}
    while "next" in page:
        page = caller.call("GET", "/v1/documents", 200, params={"limit": limit, "after": page["next"]})
        assert 0 < len(page["items"]) <= limit
        items += page["items"]
    return items


def test_a_principal_lists_its_own_live_documents_newest_first_in_pages(space, boats):
    owner = space.as_("Pat O'Brien", "publisher")
    space.publish({"another's": boats[0]})
    owner.publish({name: boats[place] for place, name in enumerate("abcd")})
    owner.publish({"e": boats[4], "f": boats[5]}, source="mast")
    owner.publish({"b": boats[6]}, title="Revised", url="https://example.org/b")
    owner.withdraw("c")
    for limit in (1, 2, 3, 100):
        items = listed(space.as_("Pat O'Brien", "publisher"), limit)
        assert [item["document"] for item in items] == list("bfeda")
    code = toy.model().encode(boats[6])
    assert (items[0]["title"], base64.b64decode(items[0]["code"]), items[1]["source"]) == ("Revised", code, "mast")
    assert items[0]["keywords"] == list(toy.model().explain(code).keywords)
    assert items[0]["published_at"] > items[-1]["published_at"]
    assert owner.call("GET", "/v1/documents?after=x", 400)["code"] == "malformed_cursor"
    space.as_("reader", "subscriber").call("GET", "/v1/documents", 403)


def test_a_link_is_kept_only_for_who_asks_and_only_where_none_is_given(space, boats):
    space.publish({"a": boats[0], "b": boats[1]}, url="https://example.org/old")
    space.http.headers["Likewire-Keep-Links"] = "1"
    space.publish({"a": boats[2], "c": boats[3]})
    space.publish({"b": boats[1]}, url="https://example.org/new")
    links = {item["document"]: item.get("url") for item in listed(space, 10)}
    assert links == {"a": "https://example.org/old", "b": "https://example.org/new", "c": None}
    del space.http.headers["Likewire-Keep-Links"]
    space.publish({"a": boats[2]})
    assert "url" not in listed(space, 10)[0]


def test_a_document_counts_once_however_often_it_is_sent(space, boats):
    space.publish({str(number): boats[number] for number in range(5)})
    space.publish({str(number): boats[number] for number in range(11)})
    space.publish({"0": boats[0]}, title="Revised")
    assert len(listed(space, 100)) == 11
    traffic = until(lambda: space.call("GET", "/v1/status", 200)["traffic"])
    assert sum(traffic["documents"]) == 11


def test_topics_share_all_the_latest_documents(space, general_space):
    for topic in ("sport/sailing", "home/baking"):
        space.publish({f"{topic}{number}": text for number, text in enumerate(toy.texts(topic, 5))})
    topics = space.call("GET", "/v1/topics", 200)["items"]
    assert {each["name"]: each["share"] for each in topics if each["share"]} == {
        "sport/sailing": 0.5,
        "home/baking": 0.5,
    }

    assert general_space.call("GET", "/v1/topics", 200)["items"] == []
    for texts in (VOLCANOES, FOOTBALL):
        general_space.publish({text: text for text in texts})
    topics = general_space.call("GET", "/v1/topics", 200)["items"]
    assert sorted((each["share"], "lava" in each["keywords"]) for each in topics) == [(0.5, False), (0.5, True)]
