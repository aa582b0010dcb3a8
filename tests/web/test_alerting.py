"""From web feeds and a few papers to alerts elsewhere, and searching, all in the page."""

import json
import re
import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from likewire.webfeeds.opml import Outline, read_opml, write_opml
from likewire_services.runtime.apprise_urls import plugin_of
from likewire_services.web.routes import STATIC
from support import needs
from support.browser import PHONE
from support.documents import pdf
from support.people import mail_server, ntfy_server
from support.receivers import receiving
from support.subjects import FOOTBALL, VOLCANOES
from support.waits import until
from support.web_feeds import rss, serving, tagged

pytestmark = pytest.mark.server

ERUPTION = "The volcano erupted again, and lava, ash and magma poured from its crater."


def entry(title, text):
    return tagged(title=title, link=f"https://news.test/{title}", description=text)


@pytest.fixture
def site():
    with serving() as site:
        site.bodies["/earth"] = rss(entry("Eruption", ERUPTION), title="Earth")
        site.bodies["/sport"] = rss(*(entry(f"Match{n}", text) for n, text in enumerate(FOOTBALL)), title="Sport")
        site.statuses["/broken"] = 500
        yield site


@pytest.mark.everywhere
def test_an_opml_file_and_five_pdfs_give_alerts_on_a_phone_and_the_feeds_can_be_managed(
    visit, server, starter, site, tmp_path
):
    space = server.new_space(starter)
    outlines = [Outline(f"{site.url}/earth"), Outline(f"{site.url}/sport"), Outline("ftp://a.test", "Old")]
    papers = {f"paper{number}.pdf": pdf(*text.split(", ")) for number, text in enumerate(VOLCANOES)}
    phone = visit(space.url, viewport=PHONE).sign_in(space.token)
    page = phone.page
    phone.choose({"feeds.opml": write_opml(outlines), **papers})
    phone.await_state("Added 2 web feeds.")
    expect(page.get_by_role("alert")).to_contain_text("Old: A feed's address is http")
    expect(page.get_by_role("list", name="Recent matches").get_by_role("heading")).to_have_text(["Eruption"])
    expect(page.get_by_label("Include what is already published")).to_be_checked()
    with ntfy_server(tmp_path) as ntfy:
        phone.fill({"Send alerts to": "My phone, with ntfy", "Server": f"http://{ntfy.address}"})
        topic = page.get_by_label("Topic", exact=True).input_value()
        phone.assert_fits()
        phone.subscribe()
        phone.await_state("A test message went to ntfy.")
        until(lambda: len(ntfy.messages(topic)) == 2)
        assert sum("Feed: Earth" in each["message"] for each in ntfy.messages(topic)) == 1
    expect(phone.titles).to_have_text(["Eruption"])
    expect(phone.notifications).to_contain_text("Earth · news.test")

    phone.go("Web feeds")
    phone.fill({"Address of a web feed": f"{site.url}/broken"})
    phone.button("Follow").click()
    rows = page.get_by_role("list", name="Web feeds").get_by_role("listitem")
    expect(rows).to_contain_text([re.compile("Failing.*500"), "1 document · last read", "5 documents"])
    phone.assert_fits()
    phone.sections.first.click()
    expect(page.get_by_text("1 web feed cannot be read")).to_be_visible()
    phone.go("See why")
    phone.button("Pause Sport").click()
    expect(rows.last).to_contain_text("Paused")
    page.once("dialog", lambda dialog: dialog.accept())
    rows.first.get_by_role("button", name="Remove").click()
    expect(rows).to_have_count(2)
    exported = phone.download("Export as OPML", "webfeeds.opml").decode()
    assert [each.title for each in read_opml(exported)] == ["Earth", "Sport"]


def test_the_preview_shows_a_feed_that_was_read_before_it_was_listed_and_what_came_just_after(
    visit, server, starter, site
):
    space = server.new_space(starter)
    visitor = visit(space.url).sign_in(space.token)
    page = visitor.page
    visitor.choose({f"{number}.txt": text for number, text in enumerate(VOLCANOES)})
    expect(page.get_by_text("there is nothing to preview")).to_be_visible()
    other = space.as_("bo", "subscriber")
    watched = other.subscribe(starter.profile(VOLCANOES))
    visitor.fill({"Address of a web feed": f"{site.url}/earth"})
    listings = []
    page.route("**/v1/webfeeds", lambda one: listings.append(one) if one.request.method == "GET" else one.continue_())
    visitor.button("Follow").click()
    visitor.await_state("Added 1 web feed.")
    until(lambda: space.call("GET", "/v1/webfeeds", 200)["items"][0]["state"] != "waiting")
    matches = page.get_by_role("list", name="Recent matches").get_by_role("heading")
    for count in (1, 2):
        until(lambda count=count: len(other.documents(watched)) == count)
        visitor.until(lambda: listings)
        listings.pop().continue_()
        expect(matches).to_have_count(count)
        space.publish({"late": VOLCANOES[0]})


@pytest.mark.everywhere
def test_a_target_is_set_tested_timed_and_seen_to_fail_and_an_atom_address_is_made_and_ended(visit, user):
    subscription = user.subscribe(user.model.profile(VOLCANOES), name="Lava")
    route = f"/v1/subscriptions/{subscription}"
    visitor = visit(user.url, timezone_id="Asia/Kathmandu").sign_in(user.token)
    page = visitor.page
    page.on("dialog", lambda dialog: dialog.accept())
    visitor.go("Delivery")
    with receiving() as receiver:
        visitor.fill(
            {"Send alerts to": "A webhook", "Address": receiver.url(), "Headers, one on each line": "X-Key: a:b"}
        )
        visitor.button("Save").click()
        visitor.await_state("A test message went to the webhook")
        (test,) = receiver.posts()
        assert test.headers["x-key"] == "a:b"
        assert test.is_signed_with(page.get_by_label("signing secret").input_value())

        receiver.statuses["/"] = 410
        user.publish({"eruption": ERUPTION}, title="Eruption")
        expect(page.get_by_text("Set the target again")).to_be_visible()
        visitor.go("Done")
        expect(page.get_by_text("Alerts for “Lava” are not being delivered")).to_be_visible()
        visitor.go("See the delivery")

    with mail_server() as mailbox:
        mail = {"Send to": "ada+x@example.org", "Outgoing mail server": f"127.0.0.1:{mailbox.port}"}
        visitor.fill({"Send alerts to": "Mail", **mail, "Security": "None (port 25)"})
        visitor.button("Save").click()
        visitor.await_state("A test message went to mail.")
        until(lambda: any("Eruption" in message["Subject"] for message in mailbox.messages))
        assert mailbox.recipients[0] == ["ada+x@example.org"]
    visitor.fill({"When": "Once a day, best first"})
    page.get_by_label("Time in Asia/Kat").fill("07:30")
    visitor.button("Save").click()
    visitor.await_state("Saved.")
    target = user.call("GET", route, 200)["deliver"]
    assert (target["service"], target["digest_time"], target["zone"][:8]) == ("mail", "07:30", "Asia/Kat")
    visitor.button("Stop sending").click()
    until(lambda: page.evaluate("true") and "deliver" not in user.call("GET", route, 200))

    visitor.button("Make an Atom address").click()
    address = page.get_by_label("Atom address").input_value()
    assert "Eruption" in httpx.get(address, verify=False).text
    visitor.button("End this address").click()
    expect(visitor.button("Make an Atom address")).to_be_visible()
    assert httpx.get(address, verify=False).status_code == 404


def test_the_forms_make_urls_that_mean_what_was_typed():
    """Apprise only parses them here. Nothing is sent."""
    awkward = "p@ss/w#rd %41&+=é"
    mail = {"to": "me@example.org", "server": "smtp.example.org:2465", "mode": "ssl", "from": ""}
    typed = {
        "ntfy": {"topic": "papers", "server": "https://ntfy.sh", "token": "tk_abc"},
        "mail": {**mail, "user": "ada@example.com", "pass": awkward},
        "telegram": {"token": "123456789:abcdefg_hijklmnop", "chat": "-1001234"},
        "matrix": {"server": "matrix.example.org", "token": "syt_a+b", "room": "#papers:example.org"},
    }
    script = f"""import {{ SERVICES }} from "{(STATIC / "page" / "services.js").as_uri()}";
        for (const [name, values] of Object.entries({json.dumps(typed)}))
            console.log(SERVICES[name].target(values).url)"""
    urls = subprocess.check_output([needs.program("node"), "--input-type=module", "-e", script], text=True)
    ntfy, mail, telegram, matrix = map(plugin_of, urls.split())
    assert (ntfy.host, ntfy.secure, ntfy.topics, ntfy.token) == ("ntfy.sh", True, ["papers"], "tk_abc")
    assert (mail.smtp_host, mail.port, mail.secure_mode) == ("smtp.example.org", 2465, "ssl")
    assert (mail.user, mail.password, mail.from_addr[1]) == ("ada@example.com", awkward, "ada@example.com")
    assert (telegram.bot_token, telegram.targets[0][0]) == (typed["telegram"]["token"], -1001234)
    assert (matrix.host, matrix.password, matrix.rooms) == ("matrix.example.org", "syt_a+b", ["#papers:example.org"])


@pytest.mark.everywhere
def test_a_search_by_words_or_by_example_lists_the_best_first_and_becomes_a_subscription(visit, server, starter):
    space = server.new_space(starter)
    for title, text in {"Eruption": ERUPTION, "Final": FOOTBALL[0], "Bread": "Bake the dough in an oven."}.items():
        space.publish({title: text}, title=title)
    visitor = visit(space.url).sign_in(space.token)
    page = visitor.page
    visitor.go("Search")
    results = page.get_by_role("list", name="Results").get_by_role("listitem")
    visitor.fill({"Words to search for": "Soccer goals"})
    visitor.button("Search").click()
    expect(results.first).to_contain_text("Final")
    visitor.fill({"Words to search for": ""})
    visitor.paste(VOLCANOES[0])
    expect(results).to_contain_text([re.compile("Eruption.*Matches"), "Too far for an alert", "Too far for an alert"])
    assert b"erupted at dawn" not in visitor.sent()

    visitor.go("Subscribe to this search")
    expect(visitor.button("Subscribe")).to_be_enabled()
    visitor.subscribe()
    space.publish({"ash": VOLCANOES[2]}, title="Ash")
    expect(visitor.titles).to_have_text(["Ash"])
