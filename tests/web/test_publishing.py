"""Publishing from the page, the list of what is published, and getting a shared file."""

import random

import pytest
from playwright.sync_api import expect

from support import toy
from support.devices import started
from support.subjects import FOOTBALL, VOLCANOES

pytestmark = pytest.mark.server


def published(owner):
    return owner.call("GET", "/v1/documents", 200)["items"]


def publishing(visitor, token):
    visitor.sign_in(token).go("Publish")
    expect(visitor.page.get_by_role("heading", name="Publish documents")).to_be_visible()
    return visitor


def rows(visitor):
    return visitor.page.get_by_role("list", name="Published", exact=True).get_by_role("listitem")


def ready(visitor):
    return visitor.page.get_by_role("list", name="Ready to publish").get_by_role("heading")


def send(visitor, texts):
    visitor.choose({f"{text.split()[1]}.txt": text for text in texts})
    expect(ready(visitor)).to_have_count(len(texts))
    visitor.button(f"Publish {len(texts)}" if len(texts) > 1 else "Publish").click()
    expect(visitor.button("Publish")).to_be_disabled()


@pytest.mark.everywhere
def test_the_list_comes_from_the_server_with_dates_and_a_double_click_withdraws_one_with_undo(visit, space):
    owner = space.as_("bo", "publisher")
    owner.publish({f"d{number}": text for number, text in enumerate(toy.texts("home/baking", 51))})
    owner.publish({"last": toy.text("home/garden")}, title="Garden", url="https://example.org/garden")
    writer = publishing(visit(space.url), space.new_token("bo", ["publisher"]))
    expect(rows(writer)).to_have_count(50)
    expect(rows(writer).first.locator("time")).to_have_attribute("datetime", published(owner)[0]["published_at"])
    writer.button("Show older").click()
    expect(rows(writer)).to_have_count(52)

    before = published(owner)
    # Playwright's two clicks reach Firefox as single ones.
    writer.button("Withdraw Garden").click(click_count=1 if writer.is_firefox else 2, delay=300)
    expect(writer.button("Undo")).to_be_visible()
    assert published(owner) == before[1:]
    writer.button("Undo").click()
    writer.await_state("Undone.")
    assert published(owner)[0] | {"published_at": None} == before[0] | {"published_at": None}


def test_a_publish_whose_answer_is_lost_can_be_withdrawn(visit, space):
    writer = publishing(visit(space.url), space.token)
    writer.choose({"bread.txt": toy.text("home/baking")})
    expect(ready(writer)).to_have_count(1)
    writer.page.route("**/v1/codes", lambda route: (route.fetch(), route.fulfill(status=500, json={})))
    writer.button("Publish").click()
    writer.await_state("The server answered 500")
    writer.page.reload()
    writer.button("Withdraw bread").click()
    writer.await_state("Withdrawn.")
    assert published(space) == []


@pytest.mark.everywhere
def test_enter_sends_nothing_a_link_is_kept_and_a_document_with_no_word_is_refused(visit, user):
    writer = publishing(visit(user.url), user.token)
    writer.paste("Lava from the volcano")
    link = writer.page.get_by_label("Link, if it is on the web")
    link.fill("https://example.org/lava")
    link.press("Enter")
    for word in ("lava", "volcano"):
        writer.button(word).click()
        expect(writer.page.get_by_role("button", name=word, exact=True, pressed=False)).to_be_visible()
    writer.button("Publish").click()
    writer.await_state("No word of “Lava from the volcano” is left")
    assert published(user) == []

    writer.button("lava").click()
    expect(writer.page.get_by_role("button", name="lava", exact=True, pressed=True)).to_be_visible()
    writer.button("Publish").click()
    expect(rows(writer)).to_have_count(1)
    writer.page.reload()
    writer.page.get_by_role("textbox", name="Text", exact=True).fill("Lava from the volcano")
    writer.button("Publish").click()
    writer.await_state("Nothing was sent: check its keywords")
    writer.button("Publish").click()
    writer.await_state("Published 1 document")
    (document,) = published(user)
    assert (sorted(document["keywords"]), document["url"]) == (["lava", "volcano"], "https://example.org/lava")


def test_documents_count_once_from_any_device_and_topics_have_their_shares(visit, server, starter):
    space = server.new_space(starter)
    first = publishing(visit(space.url), space.token)
    send(first, VOLCANOES)
    second = publishing(visit(space.url), space.new_token("operator", ["operator"]))
    send(second, VOLCANOES[:3] + FOOTBALL)
    expect(rows(second)).to_have_count(10)
    second.go("Operate")
    expect(second.page.locator("dt:text('Documents, last hour') + dd")).to_have_text("10")
    expect(second.page.get_by_role("row", name="50.0%")).to_have_count(2)


@pytest.mark.everywhere
def test_a_shared_file_is_downloaded_whole_from_its_owner(visit, space, upstream, tmp_path):
    sailing = toy.model().profile(toy.texts("sport/sailing", 5), strictness="many")
    text = next(text for text in toy.texts("sport/sailing", 50) if sailing.matches([toy.model().encode(text)])[0])
    content = f"{text}\n{''.join(random.Random(0).choices(' .,;', k=600_000))}".encode()  # of two pieces
    (shared := tmp_path / "shared").mkdir()
    (shared / "Ship's log.txt").write_bytes(content)
    space.subscribe(sailing)
    owner = space.as_("bo", "publisher", "subscriber")
    owner.url = upstream.url
    with started(owner, tmp_path / "home", "watch", shared, "--share", shared, "--titles"):
        reader = visit(space.url).sign_in(space.token)
        assert reader.download("Download", "Ship-s-log.txt") == content
