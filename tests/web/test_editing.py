"""Making and changing subscriptions, on several devices and with a poor network."""

import re

import pytest
from playwright.sync_api import expect

from support import toy
from support.browser import PHONE
from support.documents import pdf
from support.subjects import FOOTBALL, VOLCANOES

pytestmark = pytest.mark.server


def stored(owner):
    (listed,) = owner.call("GET", "/v1/subscriptions", 200)["items"]
    return owner.call("GET", f"/v1/subscriptions/{listed['id']}", 200)


def size(profile):
    return sum(interest["size"] for interest in profile["interests"])


def save(visitor):
    visitor.button("Save").click()
    visitor.await_state("Live")


def choose_strictness(visitor, name):
    """Once the keywords above it have come, and it stands still."""
    expect(visitor.page.get_by_text("Press a keyword to switch it off")).to_be_visible()
    visitor.page.get_by_text(name, exact=True).click()


@pytest.mark.everywhere
def test_another_device_renames_and_edits_the_same_subscription(visit, space):
    texts = toy.texts("sport/sailing", 60)
    word = toy.model().profile(texts).interests[0].keywords[0]
    desk = visit(space.url).sign_in(space.token)
    desk.choose({f"{number}.txt": text for number, text in enumerate(texts)})
    desk.button(word).first.click()
    desk.subscribe()
    made = stored(space)["profile"]
    assert (size(made), made["disabled"]) == (60, [word])

    phone = visit(space.url, viewport=PHONE).sign_in(space.token)
    phone.go("Change")
    expect(phone.page.get_by_text("from 60 examples")).to_be_visible()
    phone.page.get_by_label("Name", exact=True).fill("Boats")
    desk.go("Change")
    expect(desk.examples).to_have_count(60)
    save(phone)
    assert stored(space)["profile"] == made

    phone.go("Change")
    choose_strictness(phone, "Strict")
    phone.paste(toy.text("home/baking"))
    save(phone)
    desk.type_phrase("regatta")  # in a form that it opened before both changes
    save(desk)
    final = stored(space)
    assert (final["name"], size(final["profile"])) == ("Boats", 61)
    assert [final["profile"][name] for name in ("strictness", "keywords", "disabled")] == [
        "strict",
        ["regatta"],
        [word],
    ]


def test_a_press_counts_though_keywords_arrive_during_it(visit, space):
    space.subscribe(toy.model().profile(toy.texts("sport/sailing", 8)))
    visitor = visit(space.url, viewport=PHONE).sign_in(space.token)
    page = visitor.page
    held = []
    visitor.go("Change")
    expect(page.get_by_text("nothing to preview")).to_be_attached()
    page.route("**/profile", lambda route: held.append(route))
    visitor.paste(toy.text("home/baking"))
    visitor.until(lambda: held)
    visitor.button("Save").hover()
    place = visitor.button("Save").bounding_box()
    page.mouse.down()
    held[0].continue_()
    expect(page.get_by_text("· 1 example")).to_be_attached()
    assert visitor.button("Save").bounding_box() == place
    page.mouse.up()
    visitor.await_state("Live")
    assert size(stored(space)["profile"]) == 9


def test_saving_and_undoing_on_one_device_keep_the_newer_marks_of_another(visit, user):
    user.subscribe(user.model.profile(VOLCANOES))
    for title, text in zip(("First", "Second", "Third"), VOLCANOES, strict=False):
        user.publish({title: text}, title=title)
    desk = visit(user.url).sign_in(user.token)
    phone = visit(user.url).sign_in(user.token)
    desk.mark("First", "More like this")
    desk.go("Change")
    choose_strictness(desk, "Many")
    phone.mark("Second", "More like this")
    save(desk)
    assert len(stored(user)["profile"]["marks"]) == 2

    phone.mark("Third", "More like this")
    desk.mark("First", "More like this", pressed=False)
    ids = {item["id"]: item["title"] for item in user.feed(stored(user)["id"])}
    assert [ids[mark["notification"]] for mark in stored(user)["profile"]["marks"]] == ["Second", "Third"]


def test_required_and_forbidden_words_narrow_the_preview_and_the_feed_and_can_be_cleared(visit, server, starter):
    space = server.new_space(starter)
    for title in ("Etna today", "Etna tourism", "Hekla today"):
        space.publish({title: VOLCANOES[0]}, title=title)
    visitor = visit(space.url).sign_in(space.token)
    visitor.paste(VOLCANOES[0])
    matches = visitor.page.get_by_role("list", name="Recent matches").get_by_role("heading")
    expect(matches).to_have_count(3)
    visitor.page.get_by_text("Require or forbid words").click()
    visitor.fill({"Must have all of these words": "C++"})
    expect(visitor.page.get_by_role("alert")).to_contain_text("C++")
    visitor.fill({"Must have all of these words": "Etna, lava", "Must have none of these words": "tourism"})
    expect(matches).to_have_text(["Etna today"])
    visitor.subscribe(backfill=True)
    expect(visitor.titles).to_have_text(["Etna today"])

    visitor.go("Change")
    visitor.fill({"Must have all of these words": ""})
    save(visitor)
    profile = stored(space)["profile"]
    assert (profile["require"], profile["forbid"]) == ([], ["tourism"])


def test_examples_lose_what_they_all_share_as_in_the_library(visit, user):
    form = (
        "Weekly meeting notes\nAttendees: Quentin, Xanthippe\nAgenda:\n{}\nAction items: none\nSent from my telephone"
    )
    notes = [form.format(text) for text in [*VOLCANOES[:3], ""]]
    visitor = visit(user.url).sign_in(user.token)
    visitor.choose({f"{number}.txt": text for number, text in enumerate(notes)})
    expect(visitor.examples.last).to_contain_text("left out, since it has only what the others share")
    visitor.subscribe()
    assert stored(user)["profile"]["interests"] == user.model.profile(notes).to_dict()["interests"]
    assert b"xanthippe" not in visitor.sent().lower()


@pytest.mark.everywhere
def test_what_is_typed_or_still_being_read_counts_and_gives_the_name(visit, user):
    visitor = visit(user.url).sign_in(user.token)
    page = visitor.page
    held = []
    page.route("**/files/pdf.js", lambda route: held.append(route))
    visitor.choose({"paper.pdf": pdf(*VOLCANOES[1].split(", "))})
    page.get_by_role("textbox", name="Text", exact=True).fill(VOLCANOES[2])
    page.get_by_role("textbox", name="Word or phrase").fill("Volcanic ash")
    visitor.button("Subscribe").click()
    expect(visitor.button("Subscribe")).to_have_attribute("aria-busy", "true")
    visitor.until(lambda: held)
    held[0].continue_()
    visitor.await_state("Live")
    profile = stored(user)["profile"]
    assert (size(profile), profile["keywords"]) == (2, ["volcanic ash"])
    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile("^volcanic ash, (lava|magma|crater|volcano)"))


def test_what_cannot_be_added_stops_the_subscription_and_a_removal_is_one_with_undo(visit, space):
    visitor = visit(space.url).sign_in(space.token)
    visitor.choose({f"{number}.txt": text for number, text in enumerate(toy.texts("sport/sailing", 3))})
    visitor.button("Remove 0").dblclick(delay=50)
    expect(visitor.examples).to_contain_text(["1", "2"])
    visitor.button("Undo").click()
    expect(visitor.examples).to_contain_text(["0", "1", "2"])
    for name, reason in (("Text", "Not everything could be added"), ("Word or phrase", "no keyword for “zzz”")):
        visitor.page.get_by_role("textbox", name=name, exact=True).fill("zzz")
        visitor.button("Subscribe").click()
        visitor.await_state(reason)
    assert space.call("GET", "/v1/subscriptions", 200)["items"] == []


def test_on_a_phone_every_subscription_is_in_reach_even_offline(visit, user):
    names = ["Volcanoes and their eruptions", *(f"Subject number {number}" for number in range(6)), "Football"]
    for name in names:
        user.subscribe(user.model.profile(FOOTBALL if name == "Football" else VOLCANOES[:1]), name=name)
    user.publish({"lava": VOLCANOES[0]}, title="Lava")
    phone = visit(user.url, viewport=PHONE).sign_in(user.token)
    first = phone.page.get_by_role("navigation", name="Subscriptions").get_by_role("link", name=names[0])
    first.click()
    expect(phone.page).to_have_title(f"(1) {names[0]} · likewire")
    for link in phone.page.get_by_role("navigation", name="Subscriptions").get_by_role("link").all():
        expect(link).to_be_in_viewport(ratio=1)

    phone.page.route("**/v1/**", lambda route: route.abort())
    phone.go("Football")
    expect(phone.page.get_by_role("heading", level=1)).to_have_text("Football")
    expect(phone.page.get_by_text("will appear when the server can be reached")).to_be_visible()
    first.click()
    expect(phone.titles).to_have_text(["Lava"])
    phone.await_state("Reconnecting")
