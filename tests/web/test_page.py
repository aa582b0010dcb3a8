"""The web page in a headless browser, against a real server with a trained model."""

import base64
import json
from contextlib import closing
from hashlib import sha256

import pytest
from playwright.sync_api import expect

from likewire.messages.batch import Batch
from support import toy
from support.browser import PLAIN_HOST
from support.devices import Wire
from support.servers import embedded
from support.waits import until

pytestmark = pytest.mark.server

SECRET = "Quentin owes Xanthippe money"
EXAMPLES = {f"diary-{n}.txt": f"{text} {SECRET}" for n, text in enumerate(toy.texts("sport/sailing", 5))}


@pytest.fixture(scope="module")
def boats():
    """Texts that a profile of the examples matches, each with a code of its own."""
    model = toy.model()
    candidates = [f"{text} {SECRET}" for text in toy.texts("sport/sailing", 200, first=2000)]
    by_code = dict(zip(model.encode_many(candidates), candidates, strict=True))
    scores = model.profile(list(EXAMPLES.values())).scores(list(by_code))
    return [text for _, text in sorted(zip(-scores, by_code.values(), strict=True))]


def subscribed(visitor, token):
    visitor.sign_in(token).choose(EXAMPLES)
    expect(visitor.page.get_by_role("list", name="Examples").get_by_role("listitem")).to_have_count(len(EXAMPLES))
    visitor.subscribe(backfill=True)
    return visitor


def only_subscription(space):
    (listed,) = space.call("GET", "/v1/subscriptions", 200)["items"]
    return space.call("GET", f"/v1/subscriptions/{listed['id']}", 200)


def sampled(profile):
    return [example for interest in profile["interests"] for example in interest["sample"]]


def publish(visitor, text, title):
    visitor.paste(text)
    visitor.page.get_by_label("Send titles too").check()
    visitor.page.get_by_label("Title", exact=True).fill(title)
    visitor.button("Publish").click()
    expect(visitor.button(f"Withdraw {title}")).to_be_visible()


def test_a_feed_resumes_after_a_dropped_connection_and_a_reload_and_no_text_is_sent(visit, space, upstream, boats):
    with closing(Wire(upstream.url)) as wire:
        url = wire.url.replace("127.0.0.1", PLAIN_HOST)
        reader = subscribed(visit(url), space.new_token("ada", ["subscriber"]))
        assert reader.page.evaluate("crypto.subtle") is None
        assert "token" not in reader.page.url
        writer = visit(url).sign_in(space.new_token("bo", ["publisher"]))
        publish(writer, boats[0], "First")
        publish(writer, toy.text("home/baking"), "Bread")
        expect(reader.titles).to_have_text(["First"])
        (sent,) = space.feed(only_subscription(space)["id"])
        assert base64.b64decode(sent["code"]) == toy.model().encode(boats[0])
        for reason in (sent["interest"], "sailing", *sent["keywords"]):
            expect(reader.notifications).to_contain_text(reason)

        wire.open = False
        wire.cut()
        reader.await_state("Reconnecting")
        space.publish({"second": boats[1]}, title="Second")
        wire.open = True
        reader.await_state("Live")
        expect(reader.titles).to_have_text(["Second", "First"])

        reader.page.goto("about:blank")
        space.publish({"third": boats[2]}, title="Third")
        reader.page.go_back()
        reader.page.reload()
        reader.await_state("Live")
        expect(reader.titles).to_have_text(["Third", "Second", "First"])

        everything = bytes(wire.up).decode("latin-1").lower()
        assert "post /v1/codes" in everything
        assert "post /v1/subscriptions" in everything
        for private in ("quentin", "xanthippe", "diary"):
            assert private not in everything
        for words in (text.split() for text in [*EXAMPLES.values(), boats[0]]):
            assert not any(" ".join(words[start : start + 3]) in everything for start in range(len(words) - 2))


@pytest.mark.everywhere
def test_a_title_stays_text_and_only_web_addresses_are_links(visit, space, boats):
    markup = '<img src="x" onerror="alert(1)"><b>bold</b>'
    urls = ["javascript:alert(1)", " JaVa\tScript:alert(1)", "data:text/html,hi", "/v1/whoami", "https://example.org/a"]
    for number, url in enumerate(urls):
        space.publish({f"d{number}": boats[number]}, title=markup, preview=markup, source=markup, url=url)
    reader = subscribed(visit(space.url), space.token)
    expect(reader.titles).to_have_text([markup] * len(urls))
    expect(reader.page.locator("main img")).to_have_count(0)
    expect(reader.notifications.get_by_role("link")).to_have_attribute("href", urls[-1])
    reader.go("Change")
    matches = reader.page.get_by_role("list", name="Recent matches")
    expect(matches.get_by_role("heading")).to_have_text([markup] * len(urls))
    expect(matches.get_by_role("link")).to_have_attribute("href", urls[-1])


def test_a_revision_takes_the_place_of_the_earlier_notification(visit, space, boats):
    reader = subscribed(visit(space.url), space.token)
    for title, text in zip(("Draft", "Final"), boats, strict=False):
        space.publish({"one": text}, title=title)
        expect(reader.titles).to_have_text([title])


def test_keywords_and_strictness_change_the_preview_and_are_kept(visit, space):
    model = toy.model()
    texts = toy.texts("sport/sailing", 15, first=3000) + toy.texts("sport/cycling", 15)
    space.publish({str(number): text for number, text in enumerate(texts)})
    visitor = visit(space.url, viewport={"width": 360, "height": 700}).sign_in(space.token)
    page = visitor.page
    examples = list(EXAMPLES.values())
    visitor.choose(EXAMPLES)
    word = model.profile(examples).interests[0].keywords[0]
    visitor.button(word).first.press("Enter")
    expect(page.get_by_role("heading", name="Switched off")).to_be_visible()
    expect(page.get_by_role("button", name=word, exact=True, pressed=False)).to_be_focused()
    for strictness in ("many", "strict"):
        with page.expect_response("**/v1/previews"):
            page.get_by_text(strictness.title(), exact=True).click()
        profile = model.profile(examples, strictness=strictness, disabled=[word])
        count = int(profile.matches(model.encode_many(texts)).sum())
        expect(page.get_by_text(f"{count} of the last 30 documents would have matched.", exact=True)).to_be_visible()
    visitor.assert_fits()
    page.get_by_label("Name", exact=True).fill("Boats")
    visitor.subscribe(backfill=True)
    expect(visitor.notifications).to_have_count(count)
    stored = only_subscription(space)
    assert (stored["name"], stored["profile"]["strictness"]) == ("Boats", "strict")
    assert stored["profile"]["disabled"] == [word]
    assert f"'{word}'" not in str(stored["profile"]["interests"])

    page.reload()
    visitor.go("Change")
    expect(page.get_by_role("button", name=word, exact=True, pressed=False)).to_be_visible()
    page.once("dialog", lambda dialog: dialog.accept())
    visitor.button("Delete").click()
    expect(visitor.button("Subscribe")).to_be_disabled()
    assert space.call("GET", "/v1/subscriptions", 200)["items"] == []


def test_a_keyword_alone_makes_a_subscription(visit, space):
    visitor = visit(space.url).sign_in(space.token)
    visitor.type_phrase("Regatta")
    visitor.subscribe()
    assert only_subscription(space)["profile"]["keywords"] == ["regatta"]


def test_marks_reach_a_subscription_that_was_made_elsewhere_and_can_be_undone(visit, space, boats):
    model = toy.model()
    space.as_("aaron", "subscriber").subscribe(model.profile(toy.texts("home/baking", 3)), name="Not mine")
    mine = space.subscribe(model.profile(list(EXAMPLES.values())))
    space.as_("zed", "subscriber").subscribe(model.profile(toy.texts("home/baking", 3)), name="Not mine")
    space.publish({"good": boats[0]}, title="Good")
    space.publish({"bad": boats[1]}, title="Bad")
    reader = visit(space.url).sign_in(space.token)
    expect(reader.notifications).to_have_count(2)
    expect(reader.page.get_by_text("Not mine")).to_have_count(0)
    before = space.call("GET", f"/v1/subscriptions/{mine}", 200)["profile"]

    reader.mark("Bad", "More like this")
    reader.mark("Bad", "Not this")
    reader.mark("Good", "More like this")
    assert [mark["right"] for mark in space.call("GET", f"/v1/subscriptions/{mine}", 200)["profile"]["marks"]] == [
        False,
        True,
    ]
    reader.page.reload()
    reader.mark("Bad", "Not this", pressed=False)
    reader.mark("Good", "More like this", pressed=False)
    assert space.call("GET", f"/v1/subscriptions/{mine}", 200)["profile"] == before


def test_a_recipe_that_the_released_page_stored_opens_whole(visit, space):
    """Its profile has format 1, which lacks the words switched off. Its marks were examples."""
    model = toy.model()
    texts = list(EXAMPLES.values())
    unlike = toy.example_of_code(model, model.encode(toy.text("home/baking")))
    subscription = space.subscribe(model.profile(texts, unlike=[unlike], disabled=["keel"]))
    shown = space.call("GET", f"/v1/subscriptions/{subscription}", 200)
    shown["profile"] = {name: value for name, value in shown["profile"].items() if name not in ("disabled", "marks")}
    shown["profile"]["format"] = 1

    def entry(example):
        return {"title": ", ".join(list(example["keywords"])[:4]), "example": example}

    options = {"strictness": "balanced", "keywords": [], "disabled": []}
    options |= {name: shown["profile"][name] for name in ("levels", "extend")}
    sample = {
        "texts": list(map(entry, sampled(shown["profile"]))),
        "unlike": list(map(entry, shown["profile"]["unlike"])),
    }
    recipe = options | {
        "texts": [{"title": title, "example": model.example(text)} for title, text in EXAMPLES.items()],
        "unlike": [{"title": "Bread", "example": unlike, "of": "a notification"}],
        "disabled": ["keel"],
    }
    fingerprint = sha256(json.dumps(sample | options, separators=(",", ":")).encode()).hexdigest()

    visitor = visit(space.url).sign_in(space.token)
    visitor.page.route(f"**/v1/subscriptions/{subscription}?*", lambda route: route.fulfill(json=shown))
    visitor.page.evaluate(
        "([me, key, value]) => import('./static/page/store.js').then(({Store}) => new Store(me).put(key, value))",
        [
            space.call("GET", "/v1/whoami", 200),
            f"recipe/{subscription}",
            {"recipe": recipe, "fingerprint": fingerprint},
        ],
    )
    visitor.go("Change")
    rows = visitor.page.get_by_role("list", name="Examples").get_by_role("listitem")
    expect(rows).to_contain_text([*EXAMPLES, "Not: Bread"])
    expect(visitor.page.get_by_role("button", name="keel", exact=True, pressed=False)).to_be_visible()
    visitor.page.unroute_all()
    visitor.button("Save").click()
    visitor.await_state("Live")
    saved = only_subscription(space)["profile"]
    assert (saved["disabled"], len(saved["unlike"]), len(sampled(saved))) == (["keel"], 1, len(EXAMPLES))


def test_publishing_keeps_out_chosen_words_shows_a_new_models_codes_first_and_can_be_withdrawn(visit, space, boats):
    old = toy.model()
    new = toy.model(method="pks")
    subscription = space.subscribe(old.profile(list(EXAMPLES.values()), strictness="many"))
    writer = visit(space.url).sign_in(space.new_token("bo", ["publisher"]))
    writer.choose({"log.txt": boats[0]})
    word = next(word for word in old.explain(old.encode(boats[0])).keywords if word in new.keywords("sport/sailing"))
    writer.button(word).click()
    expect(writer.page.get_by_text(old.encode(boats[0], [word]).hex())).to_be_visible()

    space.push(new)
    space.call("PUT", "/v1/models/current", 200, json={"id": new.id})
    space.call("DELETE", f"/v1/models/{old.id}", 204)
    writer.button("Publish").click()
    expect(writer.page.get_by_text("Nothing was sent: check the keywords")).to_be_visible()
    expect(writer.page.get_by_text(new.encode(boats[0], [word]).hex())).to_be_visible()
    assert not any(each.url.endswith("/v1/codes") for each in writer.requests)
    with writer.page.expect_request("**/v1/codes") as sent:
        writer.button("Publish").click()
    batch = Batch.from_bytes(sent.value.post_data_buffer)
    assert (batch.model, batch.column("codes"), batch.titles) == (new.id, [new.encode(boats[0], [word])], None)
    until(lambda: space.documents(subscription))
    writer.button("Withdraw log").click()
    until(lambda: not space.documents(subscription))


def test_a_batch_whose_answer_was_lost_is_sent_again_and_notifies_once(visit, space, boats):
    reader = subscribed(visit(space.url), space.token)
    writer = visit(space.url).sign_in(space.token)
    writer.page.route("**/v1/codes", lambda route: (route.fetch(), route.abort()), times=1)
    writer.go("Publish")
    publish(writer, boats[0], "Once")
    first, second = (each for each in writer.requests if each.url.endswith("/v1/codes"))
    assert (second.post_data_buffer, second.headers["likewire-retry"]) == (first.post_data_buffer, "1")
    expect(reader.titles).to_have_text(["Once"])


def test_expired_documents_show_as_a_gap(visit, tmp_path, boats):
    with embedded(tmp_path, toy.model(), retention_seconds=2) as server:
        subscription = server.subscribe(toy.model().profile(list(EXAMPLES.values())))
        server.publish({"expires": boats[0]})
        until(lambda: server.page(subscription)["gap"])
        reader = visit(server.url).sign_in(server.token)
        notice = reader.page.get_by_text("expired before you read them")
        expect(notice).to_be_visible()
        reader.button("Mark all as read").click()
        expect(notice).to_have_count(0)


def test_an_operator_sees_traffic_lag_topics_and_keywords_and_can_invite(visit, space, boats):
    space.publish({str(number): text for number, text in enumerate(boats[:7])})
    operator = visit(space.url).sign_in(space.token)
    page = operator.page
    operator.go("Operate")
    expect(page.locator("dt:text('Documents, last hour') + dd")).to_have_text("7")
    expect(page.get_by_role("row", name="cascade-selection 1 of 1 0")).to_be_visible()
    expect(page.get_by_role("row", name="sport › sailing 100.0%")).to_be_visible()
    operator.button("home › baking").click()
    expect(page.locator("bdi.chip")).to_have_text(toy.model().keywords("home/baking", 60))

    page.get_by_label("Their name").fill("cy")
    operator.button("Make a sign-in link").click()
    guest = visit(space.url)
    guest.page.goto(page.get_by_label("Sign-in link for cy").input_value())
    expect(guest.sections).to_have_text(["Inbox", "Search", "Web feeds"])


def test_signing_in_by_keyboard_then_out_leaves_nothing_and_a_revoked_token_ends_the_feed(visit, space):
    made = space.call("POST", "/v1/tokens", 201, json={"principal": "ada", "roles": ["subscriber"]})
    visitor = visit(space.url)
    page = visitor.page
    page.goto(space.url)
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_have_text("The server does not know that token.")
    page.get_by_label("Token").fill(made["token"])
    page.keyboard.press("Enter")
    visitor.paste(toy.text("home/garden") + SECRET)
    visitor.subscribe()
    kept = "import('./static/page/store.js').then(({Store}) => new Store(me).get(key))"
    read = f"([me, key]) => {kept}", [made, f"recipe/{only_subscription(space)['id']}"]
    assert "keywords" in str(page.evaluate(*read))
    assert "Xanthippe" not in str(page.evaluate(*read))
    visitor.button("Sign out").click()
    until(lambda: page.evaluate(*read) is None)
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0

    visitor.sign_in(made["token"]).await_state("Live")
    space.call("DELETE", f"/v1/tokens/{made['id']}", 204)
    expect(page.get_by_role("alert")).to_have_text("That token no longer works.")


def test_a_link_does_not_change_the_account_unasked(visit, space):
    visitor = visit(space.url).sign_in(space.new_token("ada", ["subscriber"]))
    questions = []
    visitor.page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))
    eve = space.new_token("eve", ["subscriber"])
    visitor.page.goto(f"{space.url}/#token={eve}")
    visitor.until(lambda: questions)
    visitor.page.reload()
    expect(visitor.page.get_by_role("banner")).to_contain_text("ada")
    assert len(questions) == 1
    assert not any(eve in str(request.headers) for request in visitor.requests)


def test_a_refused_file_is_named_with_what_to_do_and_the_rest_are_taken(visit, space):
    visitor = visit(space.url).sign_in(space.token)
    text = toy.text("home/baking")
    visitor.choose(
        {"a.rtf": r"{\rtf1 text}", "b.txt": text, "c.txt": f"café {text}".encode("cp1252"), "d.txt": "zzz qqq"}
    )
    reasons = ["likewire subscribe a.rtf", "not in UTF-8", "knows none of its words"]
    expect(visitor.page.get_by_role("alert")).to_contain_text(reasons)
    visitor.page.get_by_label("Encoding of c.txt").select_option("Western European")
    drop = "text => { const dataTransfer = new DataTransfer(); dataTransfer.items.add(new File([text], 'e.md'));"
    visitor.page.evaluate(drop + "dispatchEvent(new DragEvent('drop', {dataTransfer})) }", toy.text("home/garden"))
    for name in "bce":
        expect(visitor.button(f"Remove {name}")).to_be_visible()
