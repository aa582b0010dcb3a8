"""Read positions, unread counts, the inbox, and notices of withdrawals."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from likewire.messages.cursor import Cursor
from likewire.messages.pages import Notification
from support import general, toy
from support.reading import counts, inbox, inbox_page, mark_read, names


def test_the_read_position_is_shared_by_a_principals_tokens_and_never_moves_back(space, sailing, boats):
    phone = space.as_("ann", "subscriber")
    laptop = space.as_("ann", "subscriber")
    space.publish({"earlier": boats[9]})
    id_ = phone.subscribe(sailing)
    path = f"/v1/subscriptions/{id_}"
    space.publish({str(number): boats[number] for number in range(5)})
    feed = phone.feed(id_)
    shown = laptop.call("GET", path, 200)
    assert (shown["read"], shown["unread"]) == (None, 5)

    mark_read(phone, feed[2]["cursor"], id_)
    mark_read(laptop, feed[0]["cursor"], id_)
    shown = laptop.call("GET", path, 200)
    assert (shown["read"], shown["unread"]) == (feed[2]["cursor"], 2)
    assert laptop.documents(id_, shown["read"]) == ["3", "4"]
    assert counts(space) == {id_: 2}  # an operator sees the owner's

    assert not {"read", "unread"} & laptop.call("GET", f"{path}?unread=false", 200).keys()
    assert not {"read", "unread"} & laptop.call("GET", "/v1/subscriptions?unread=false", 200)["items"][0].keys()


def test_marks_that_race_leave_the_latest(space, sailing, boats):
    id_ = space.subscribe(sailing)
    space.publish({str(number): boats[number] for number in range(13)})
    cursors = [item["cursor"] for item in space.feed(id_)][-2::-1]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(mark_read, [space] * 12, cursors, [None, id_] * 6))
    assert counts(space) == {id_: 1}


@pytest.mark.parametrize("since", ["now", "earliest"])
def test_withdrawn_and_superseded_documents_are_not_counted(space, sailing, boats, since):
    id_ = space.subscribe(sailing) if since == "now" else None
    space.publish({name: boats[number] for number, name in enumerate("abcd")})
    id_ = id_ or space.subscribe(sailing, since=since)
    assert counts(space) == {id_: 4}
    space.withdraw("a")
    space.publish({"b": boats[5], "c": toy.text("home/baking", 1)})
    assert counts(space) == {id_: 2}
    assert names(inbox(space)) == ["b", "d"]
    space.publish({"e": boats[6]})
    assert counts(space) == {id_: 3}


def test_the_inbox_has_each_document_once_with_all_that_it_matched(space, sailing, boats):
    first = space.subscribe(sailing, name="Boats")
    space.publish({"old": boats[0]})
    second = space.subscribe(toy.model().profile(boats[1:2], strictness="many"))
    stranger = space.as_("bob", "subscriber")
    stranger.subscribe(sailing)
    space.publish({"both": boats[1], "neither": toy.text("home/baking", 1)}, title="Title")

    both, old = inbox(space)
    assert names([both, old]) == ["both", "old"]
    in_feeds = {id_: space.feed(id_)[-1] for id_ in (first, second)}
    ranked = sorted(in_feeds, key=lambda id_: -in_feeds[id_]["score"])
    assert [match["id"] for match in both["subscriptions"]] == ranked
    assert both == in_feeds[ranked[0]] | {name: both[name] for name in ("cursor", "unread", "subscriptions")}
    listed = {each["id"]: each for each in space.call("GET", "/v1/subscriptions", 200)["items"]}
    for match in both["subscriptions"]:
        own = in_feeds[match["id"]]
        assert match == {
            **{name: listed[match["id"]][name] for name in ("id", "name", "subject")},
            **{name: own[name] for name in ("score", "interest", "keywords", "added")},
            "cursor": both["cursor"],
            "unread": True,
            "reason": Notification.checked(own).reason,
        }
    assert names(inbox(space, subscription=second)) == ["both"]
    assert names(inbox(stranger)) == ["both"]

    mark_read(space, both["cursor"], first)
    [unread] = inbox(space, unread=True)
    assert {match["id"]: match["unread"] for match in unread["subscriptions"]} == {first: False, second: True}
    assert [item["unread"] for item in inbox(space)] == [True, False]


def test_paging_reaches_all_of_a_long_history_of_several_publishers(space, sailing, boats):
    publishers = [space.as_(f"publisher {number}", "publisher") for number in range(5)]
    ids = [space.subscribe(sailing)]
    sent = []
    for batch in range(10):
        if batch == 6:
            ids.append(space.subscribe(sailing, since="earliest"))
        texts = {f"{batch}-{number}": boats[number % 20] for number in range(130)}
        publishers[batch % 5].publish(texts)
        sent += texts
        time.sleep(0.01)  # partitions are merged by their records' times
    assert counts(space) == dict.fromkeys(ids, 1300)
    items = inbox(space, limit=333)
    assert names(items) == sent[::-1]
    assert {len(item["subscriptions"]) for item in items} == {2}

    mark_read(space, items[1100]["cursor"])
    assert counts(space) == dict.fromkeys(ids, 1100)
    assert names(inbox(space, unread=True, limit=1000)) == sent[:199:-1]


def test_marking_all_read_spares_what_came_since_and_later_subscriptions(space, sailing, boats):
    assert inbox_page(space)["items"] == []
    mark_read(space, inbox_page(space)["cursor"])
    old = space.subscribe(sailing)
    space.publish({"seen": boats[0], "seen too": boats[1]})
    page = inbox_page(space, limit=1)
    space.publish({"since": boats[2]})
    assert names(inbox_page(space, before=page["next"])["items"]) == ["seen"]
    mark_read(space, page["cursor"])
    new = space.subscribe(sailing, since="earliest")
    assert counts(space) == {old: 1, new: 3}

    space.call("PUT", f"/v1/subscriptions/{old}", 200, json={"profile": sailing.to_dict(), "since": "earliest"})
    assert counts(space) == {old: 1, new: 3}
    space.call("DELETE", f"/v1/subscriptions/{new}", 204)
    assert [(item["document"], item["unread"]) for item in inbox(space)][:2] == [("since", True), ("seen too", False)]


def test_the_inbox_is_the_feed_backwards_across_streams_and_changes_of_profile(general_space):
    space = general_space
    space.publish({"first": general.VOLCANO})
    id_ = space.subscribe(general.model().profile([general.VOLCANO], strictness="many"), since="earliest")
    for number in range(4):
        others = toy.texts(toy.TOPICS[number], 4**number)
        space.publish({f"{number}-{each}": text for each, text in enumerate([general.VOLCANO, *others] * 2)})
        space.call("PATCH", f"/v1/subscriptions/{id_}", 200, json={"keywords": ["magma", "ash"][: number % 3]})
    feed = space.feed(id_)
    assert len({item["stream"] for item in feed}) > 1

    def told(item):
        return item["id"], item["score"], item["keywords"], item["stream"]

    assert list(map(told, inbox(space, limit=4))) == list(map(told, feed[::-1]))
    assert counts(space) == {id_: len(feed)}


def test_a_reader_learns_of_withdrawals_that_took_effect(server, space, sailing, boats):
    space.subscribe(sailing)
    space.publish({"a": boats[0], "b": boats[1]}, version=5)
    page = inbox_page(space)
    b, a = page["items"]
    space.withdraw("a")
    space.withdraw("b", version=4)
    server.new_space(toy.model()).withdraw("b")
    space.publish({"a": boats[0]})

    answer = space.call("GET", "/v1/withdrawals", 200, params={"after": page["cursor"]})
    [withdrawal] = answer["items"]
    assert withdrawal["id"] == a["id"]
    assert a["revision"] < withdrawal["revision"] < inbox(space)[0]["revision"]
    assert space.call("GET", "/v1/withdrawals", 200)["items"] == []

    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(space.call, "GET", "/v1/withdrawals", 200, params={"after": answer["cursor"], "wait": 50})
        space.publish({"a": boats[2]})
        time.sleep(0.3)
        assert not waiting.done()
        space.withdraw("b")
        assert [each["id"] for each in waiting.result(20)["items"]] == [b["id"]]


def test_bad_cursors_and_other_peoples_subscriptions_are_refused(space, sailing):
    path = f"/v1/subscriptions/{(id_ := space.subscribe(sailing))}/read"
    good = inbox_page(space)["cursor"]
    identity, positions = Cursor.parse(good)
    future = Cursor(identity, tuple(position + (1 << 40) for position in positions))
    bad = {
        "junk": "malformed_cursor",
        str(future): "malformed_cursor",
        str(Cursor(bytes(8), positions)): "foreign_cursor",
    }
    for cursor, code in bad.items():
        assert space.call("PUT", path, 400, json={"cursor": cursor})["code"] == code
        assert space.call("PUT", "/v1/inbox/read", 400, json={"cursor": cursor})["code"] == code
        assert space.call("GET", "/v1/inbox", 400, params={"before": cursor})["code"] == code
        assert space.call("GET", "/v1/withdrawals", 400, params={"after": cursor})["code"] == code
    space.call("PUT", path, 422, json={})
    space.call("GET", "/v1/inbox?limit=1001", 413)
    space.call("GET", "/v1/withdrawals?wait=51", 422)

    stranger = space.as_("bob", "subscriber")
    stranger.call("PUT", path, 404, json={"cursor": good})
    stranger.call("GET", f"/v1/inbox?subscription={id_}", 404)
    publisher = space.as_("device", "publisher")
    publisher.call("GET", "/v1/inbox", 403)
    publisher.call("GET", "/v1/withdrawals", 403)
