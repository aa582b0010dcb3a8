"""`likewire inbox`, and the client's methods for reading."""

import likewire
from support import toy


def publish(space, count):
    space.publish({f"sky {number}": text for number, text in enumerate(toy.texts("science/space", count, first=500))})


def test_the_command_lists_the_unread_and_marks_them_only_when_told(run, space, stargazer):
    run(space, "subscriptions", "rename", stargazer, "sky")
    publish(space, 3)
    shown = run(space, "inbox", "--limit", 2)
    assert shown.out.count("for   sky\n") == 2 and "--limit 0" in shown.err
    assert [row["unread"] for row in run(space, "subscriptions", "list", "--json").rows] == [3]

    rows = run(space, "inbox", "sky", "--mark-read", "--json").rows
    assert [row["document"] for row in rows] == ["sky 2", "sky 1", "sky 0"]
    assert "Nothing is unread" in run(space, "inbox").err
    assert run(space, "inbox", "--all", "--limit", 0).out.count("sky (read)") == 3
    assert run(space, "subscriptions", "show", "sky", "--json").rows[0]["unread"] == 0
    assert "no subscription 'sea'" in run(space, "inbox", "sea", fails=True).err


def test_what_the_inbox_listed_can_be_marked_and_is_still_given_to_subscribe(run, space, stargazer):
    run(space, "subscriptions", "rename", stargazer, "sky")
    publish(space, 1)
    [row] = run(space, "inbox", "--json").rows
    assert [each["id"] for each in run(space, "subscribe", "--name", "sky", "--once", "--json").rows] == [row["id"]]
    run(space, "mark", row["id"], "wrong")
    [mark] = space.call("GET", f"/v1/subscriptions/{stargazer}", 200)["profile"]["marks"]
    assert mark["notification"] == row["id"]


def test_the_client_pages_marks_and_learns_of_withdrawals(space, stargazer):
    publish(space, 5)
    with likewire.Client(space.url, space.token) as client:
        items = list(client.inbox(page_size=2))
        assert [item.document for item in items] == [f"sky {number}" for number in (4, 3, 2, 1, 0)]
        client.mark_read(items[3].cursor, stargazer)
        assert client.subscription(stargazer, unread=True)["unread"] == 3
        page = client.inbox_page(unread=True)
        assert len(page.items) == 3
        client.withdraw(["sky 4"])
        assert [each.id for each in client.withdrawals(page.cursor, wait=5).items] == [items[0].id]
