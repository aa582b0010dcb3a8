"""The web page as a new install has it: under the general method."""

import re

import pytest
from playwright.sync_api import expect

from likewire.messages.batch import Batch
from support import toy
from support.waits import until

pytestmark = pytest.mark.server

VOLCANO = "The volcano Zorbiq erupted at dawn. Lava and ash poured from the crater of Zorbiq as magma rose."
ERUPTION = "Magma rose in the crater of Zorbiq, and the eruption sent lava and ash down the volcano."
ASH = "Lava flowed from the volcano all night, and ash from the erupted crater fell on the magma fields."
BREAD = "Knead the dough with flour and yeast, let the loaf rise, and bake the bread in a hot oven."
MATCH = "The striker scored two goals, and the goalkeeper saved a penalty in the soccer league final."


def profile_of(user):
    (listed,) = user.call("GET", "/v1/subscriptions", 200)["items"]
    return user.call("GET", f"/v1/subscriptions/{listed['id']}", 200)["profile"]


def test_examples_give_named_interests_and_reasons_and_only_a_devices_parts_are_fetched(visit, user):
    reader = visit(user.url).sign_in(user.token)
    reader.choose({"volcano.txt": VOLCANO})
    reader.paste(BREAD)
    for interest in user.model.profile([VOLCANO, BREAD]).interests:
        expect(reader.page.get_by_role("heading", name=f"{interest.name} · {interest.size} example")).to_be_visible()
        expect(reader.button(interest.keywords[0])).to_be_visible()
    reader.subscribe()
    user.publish({"match": MATCH}, title="Match")
    user.publish({"eruption": ERUPTION})
    expect(reader.titles).to_contain_text(["A document on "])
    (listed,) = user.call("GET", "/v1/subscriptions", 200)["items"]
    (sent,) = user.feed(listed["id"])
    assert (sent["document"], "zorbiq" in sent["keywords"]) == ("eruption", True)
    expect(reader.notifications.locator(".chip")).to_have_text(sent["keywords"])
    expect(reader.notifications).to_contain_text(f"Matches {sent['interest']}")

    fetched = [each.url.split(user.model.id)[1] for each in reader.requests if "/v1/models/" in each.url]
    assert sorted(fetched) == ["/lists/appeal", "/lists/irregular", "/lists/vocabulary", "/manifest"]
    assert b"erupted at dawn" not in reader.sent()


def test_a_typed_phrase_alone_makes_a_subscription(visit, user):
    reader = visit(user.url).sign_in(user.token)
    reader.type_phrase("Soccer league")
    expect(reader.page.get_by_label("Name", exact=True)).to_have_attribute("placeholder", re.compile("soccer"))
    expect(reader.page.locator("button.chip")).to_have_text(["soccer league"])
    reader.subscribe()
    user.publish({"bread": BREAD}, title="Bread")
    user.publish({"match": MATCH}, title="Match")
    expect(reader.titles).to_have_text(["Match"])


@pytest.mark.everywhere
def test_marks_and_choices_are_shown_and_taken_back_on_another_device(visit, user):
    desk = visit(user.url).sign_in(user.token)
    desk.paste(VOLCANO)
    desk.button("dawn").click()
    desk.subscribe()
    user.publish({"eruption": ERUPTION}, title="Eruption")
    user.publish({"ash": ASH}, title="Ashfall")
    expect(desk.titles).to_have_text(["Ashfall", "Eruption"])
    desk.mark("Eruption", "More like this")
    desk.mark("Ashfall", "Not this")

    phone = visit(user.url, viewport={"width": 360, "height": 700}).sign_in(user.token)
    expect(phone.titles).to_have_text(["Ashfall", "Eruption"])  # a mark leaves the past of a feed as it was
    expect(phone.notifications.get_by_role("button", pressed=True)).to_have_text(["Not this", "More like this"])
    phone.go("Change")
    expect(phone.page.get_by_role("button", name="dawn", exact=True, pressed=False)).to_be_visible()
    rows = phone.page.get_by_role("list", name="Marks").get_by_role("listitem")
    expect(rows).to_contain_text(["Not this: ", "More like this: Eruption"])
    phone.assert_fits()
    rows.first.get_by_role("button").click()
    expect(rows).to_have_count(1)
    phone.button("Save").click()
    phone.await_state("Live")
    saved = profile_of(user)
    assert ([mark["right"] for mark in saved["marks"]], saved["disabled"]) == ([True], ["dawn"])

    desk.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(desk.page.get_by_role("button", name="Not this", pressed=True)).to_have_count(0)
    expect(desk.page.get_by_role("button", name="More like this", pressed=True)).to_have_count(1)


def test_a_hashed_word_is_shown_by_its_spelling_and_can_be_kept_out(visit, user):
    text = "Zorbiq, Zorbiqs and volcanoes: the lava of one volcano"
    writer = visit(user.url).sign_in(user.token)
    writer.go("Publish")
    expect(writer.page.get_by_role("heading", name="Publish documents")).to_be_visible()
    writer.paste(text)
    hashed = writer.page.get_by_role("group", name="Sent hashed").get_by_role("button")
    expect(hashed).to_have_text(["zorbiq"])
    hashed.click()
    expect(hashed).to_have_count(0)
    writer.button("volcano").click()
    expect(writer.button("volcanoes")).to_have_count(0)
    with writer.page.expect_request("**/v1/codes") as sent:
        writer.button("Publish").click()
    assert Batch.from_bytes(sent.value.post_data_buffer).column("codes") == [
        user.model.encode(text, ["zorbiq", "volcano"])
    ]
    assert b"zorbiq" not in writer.sent().lower()


def test_a_subscription_with_a_trained_models_options_can_be_changed(visit, user):
    user.subscribe(toy.model().profile(toy.texts("sport/sailing", 3), extend=True))
    visitor = visit(user.url).sign_in(user.token)
    visitor.go("Change")
    visitor.type_phrase("regatta")
    visitor.button("Save").click()
    visitor.await_state("Live")
    assert profile_of(user)["keywords"] == ["regatta"]


def test_an_operator_sees_the_streams_topics_by_name_and_share(visit, installed):
    installed.publish({f"{topic}{n}": text for topic in toy.TOPICS for n, text in enumerate(toy.texts(topic, 60))})

    def current():
        return installed.call("GET", "/v1/streams/current", 200, headers={"Accept": "application/json"})

    until(lambda: current()["codes"] > 200)
    topics = current()["topics"]
    operator = visit(installed.url).sign_in(installed.token)
    operator.go("Operate")
    rows = operator.page.get_by_role("row").filter(has=operator.page.locator(".topic"))
    expect(rows.get_by_role("button")).to_have_text([topic["name"] for topic in topics])
    shares = [float(share.rstrip("%")) / 100 for share in rows.locator("td:last-child").all_inner_texts()]
    assert shares == pytest.approx([topic["share"] for topic in topics], abs=0.001)
    last = [topic for topic in topics if topic["keywords"]][-1]
    operator.button(last["name"]).click()
    expect(operator.page.locator("bdi.chip")).to_have_text(last["keywords"])
