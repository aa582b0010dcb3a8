"""Reading in the page: one list over all subscriptions, whose read positions the server keeps."""

import re

import pytest
from playwright.sync_api import expect

from support.browser import PHONE
from support.subjects import FOOTBALL, VOLCANOES

pytestmark = pytest.mark.server


def links(visitor):
    return visitor.page.get_by_role("navigation", name="Subscriptions").get_by_role("link")


@pytest.mark.everywhere
def test_a_document_is_listed_once_every_device_agrees_on_the_unread_and_a_withdrawn_one_leaves(visit, user):
    user.subscribe(user.model.profile(VOLCANOES), name="Lava")
    user.subscribe(user.model.profile(VOLCANOES + FOOTBALL), name="Both")
    user.publish({"ash": VOLCANOES[0]}, title="Ash")
    user.publish({"final": FOOTBALL[0]}, title="Final")
    desk = visit(user.url).sign_in(user.token)
    phone = visit(user.url, viewport=PHONE).sign_in(user.token)
    expect(desk.titles).to_have_text(["Final", "Ash"])
    assert sorted(desk.notifications.last.get_by_role("link").all_inner_texts()) == ["Both", "Lava"]
    expect(links(phone)).to_contain_text(["Inbox2 unread", "Lava1 unread", "Both2 unread"])
    phone.assert_fits()

    phone.page.get_by_label("Unread only").check()
    links(desk).filter(has_text="Both").click()
    expect(desk.page).to_have_title("(2) Both · likewire")
    desk.button("Mark all as read").click()
    expect(desk.page).to_have_title("Both · likewire")
    phone.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(phone.titles).to_have_text(["Ash"])
    phone.button("Mark all as read").click()
    expect(phone.page.get_by_text("Nothing is unread.")).to_be_visible()

    user.publish({"dome": VOLCANOES[1]}, title="Dome")
    expect(phone.titles).to_have_text(["Dome"])
    expect(desk.notifications.locator(".if-unread:visible")).to_have_count(1)
    user.call("DELETE", "/v1/codes/final", 202)
    expect(desk.titles).to_have_text(["Dome", "Ash"])


def test_all_of_a_long_history_is_in_reach_and_stays_as_more_arrives(visit, server, starter):
    space = server.new_space(starter)
    space.subscribe(starter.profile(VOLCANOES, strictness="many"))
    space.publish({"first": VOLCANOES[0]}, title="First")
    space.publish({str(number): VOLCANOES[0] for number in range(110)})
    reader = visit(space.url).sign_in(space.token)
    expect(reader.page).to_have_title(re.compile(r"^\(111\)"))
    for count in (50, 100):
        expect(reader.notifications).to_have_count(count)
        reader.button("Show older").click()
    expect(reader.titles.last).to_have_text("First")
    expect(reader.button("Show older")).to_be_hidden()

    space.publish({"first": VOLCANOES[1]}, title="Revised")
    space.publish({"new": VOLCANOES[2]}, title="New")
    expect(reader.titles.first).to_have_text("New")
    space.call("DELETE", "/v1/codes/0", 202)
    expect(reader.notifications).to_have_count(111)
    expect(reader.titles.filter(has_text=re.compile("First|Revised"))).to_have_text(["Revised"])
