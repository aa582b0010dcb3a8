"""Inviting people, and a server that stops answering."""

import time

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.server


@pytest.mark.everywhere
def test_a_link_to_publish_only_is_made_once_listed_kept_and_taken_back(visit, space):
    operator = visit(space.url).sign_in(space.token)
    page = operator.page
    operator.go("Operate")
    for above in ("Documents, last hour", "bytes a code"):  # these would move the button between the two clicks
        expect(page.get_by_text(above)).to_be_visible()
    page.get_by_label("Their name").fill("O'Brien")
    page.get_by_label("They may subscribe").uncheck()
    page.get_by_label("They may publish").check()
    operator.button("Make a sign-in link").dblclick(delay=300)
    link = page.get_by_label("Sign-in link for O'Brien").input_value()
    expect(page.get_by_text("it works only on this computer")).to_be_visible()
    tokens = page.get_by_role("list", name="Links and tokens").get_by_role("listitem")
    expect(tokens).to_contain_text(["O'Brienpublishes", "operator (this one)"])
    assert len(space.call("GET", "/v1/tokens", 200)["items"]) == 2

    guest = visit(space.url)
    guest.page.goto(link)
    expect(guest.sections).to_have_text(["Publish", "Web feeds"])
    guest.button("Stay signed in on this device").click()
    expect(guest.button("Not now")).to_have_count(0)
    later = guest.context.new_page()
    later.goto(space.url)
    expect(later.get_by_role("banner")).to_contain_text("O'Brien")

    page.once("dialog", lambda dialog: dialog.accept())
    operator.button("Take back O'Brien’s link").click()
    expect(tokens).to_have_count(1)
    expect(later.get_by_label("Token")).to_be_visible()

    page.get_by_label("Their name").fill("Mistake")
    operator.button("Make a sign-in link").click()
    expect(tokens).to_have_count(2)
    operator.button("Undo").click()
    expect(tokens).to_have_count(1)


def test_a_paused_server_is_noticed_within_seconds_and_frees_the_buttons(visit, space, paused):
    operator = visit(space.url).sign_in(space.token)
    page = operator.page
    operator.go("Operate")
    state = page.locator("dt:text('Server') + dd")
    expect(state).to_have_text("Ready")
    page.get_by_label("Their name").fill("cy")
    button = operator.button("Make a sign-in link")
    notice = page.get_by_role("alert").filter(has_text="This page keeps trying")
    with paused():
        began = time.monotonic()
        button.click()
        expect(button).to_have_attribute("aria-busy", "true")
        expect(notice).to_be_visible()
        assert time.monotonic() - began < 10
        expect(state).to_have_text("No answer")
        expect(button).not_to_have_attribute("aria-busy", "true")
        assert time.monotonic() - began < 20
    expect(notice).to_have_count(0)
    expect(state).to_have_text("Ready")
