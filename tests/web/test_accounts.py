"""A browser that people share keeps nothing of one for the next, and a newcomer gets nothing of another's."""

import pytest
from playwright.sync_api import expect

from support import toy
from support.servers import Caller
from support.waits import until

pytestmark = pytest.mark.server

OWNERS = """async () => {
  const settled = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await settled(indexedDB.open("likewire"));
  const keys = await settled(database.transaction("kept").objectStore("kept").getAllKeys());
  return [...new Set(keys.map(([, principal]) => principal))];
}"""


def new_token(space, principal):
    return space.call("POST", "/v1/tokens", 201, json={"principal": principal, "roles": ["subscriber", "publisher"]})


@pytest.fixture
def ada(space):
    return new_token(space, "ada")


@pytest.fixture
def visitor(visit, space, ada):
    """Ada's browser, which holds a recipe of hers."""
    visitor = visit(space.url).sign_in(ada["token"])
    visitor.paste(toy.text("home/garden"))
    visitor.subscribe()
    assert visitor.page.evaluate(OWNERS) == ["ada"]
    visitor.page.on("dialog", lambda dialog: dialog.accept())
    return visitor


def new_tab(visitor, token):
    tab = visitor.context.new_page()
    tab.on("pageerror", lambda error: visitor.faults.append(error.stack))
    tab.goto(f"{visitor.url}/#token={token}")
    expect(tab.get_by_role("button", name="Sign out")).to_be_visible()
    return tab


def assert_nothing_is_left(page):
    expect(page.get_by_label("Token")).to_be_visible()
    until(lambda: page.evaluate(OWNERS) == [])
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_signing_out_ends_that_persons_other_tabs_even_one_that_is_away(visitor, space, ada):
    open_tab = new_tab(visitor, new_token(space, "ada")["token"])
    away = new_tab(visitor, ada["token"])
    away.goto("about:blank")
    visitor.button("Sign out").click()
    assert_nothing_is_left(open_tab)
    away.go_back()
    assert_nothing_is_left(away)


def test_signing_out_leaves_another_persons_tab_and_data(visitor, space):
    other = new_tab(visitor, new_token(space, "bo")["token"])
    other.get_by_role("button", name="Sign out").click()
    expect(other.get_by_label("Token")).to_be_visible()
    visitor.page.reload()
    visitor.await_state("Live")
    assert visitor.page.evaluate(OWNERS) == ["ada"]


@pytest.mark.everywhere
def test_a_switch_by_link_signs_the_last_person_out(visitor, space, ada):
    other = new_tab(visitor, ada["token"])
    visitor.sign_in(new_token(space, "bo")["token"])
    expect(visitor.page.get_by_role("banner")).to_contain_text("bo ·")
    expect(other.get_by_label("Token")).to_be_visible()
    until(lambda: visitor.page.evaluate(OWNERS) == [])


def test_a_dead_link_or_the_same_persons_new_token_loses_nothing(visitor, space, ada):
    visitor.sign_in("unknown")
    expect(visitor.page.get_by_text("The server does not know that token.")).to_be_visible()
    signed_in_by_link = visitor.page.get_by_text("You are signed in until this tab closes.")
    expect(signed_in_by_link).to_have_count(0)
    visitor.sign_in(new_token(space, "ada")["token"])
    expect(signed_in_by_link).to_be_visible()
    space.call("DELETE", f"/v1/tokens/{ada['id']}", 204)
    visitor.page.reload()
    visitor.go("Change")
    expect(visitor.button(f"Remove {toy.text('home/garden')[:59]}…")).to_be_visible()


@pytest.mark.parametrize("away", [False, True])
def test_a_revoked_token_takes_its_data_along(visitor, space, ada, away):
    if away:
        visitor.page.goto("about:blank")
    space.call("DELETE", f"/v1/tokens/{ada['id']}", 204)
    if away:
        visitor.page.goto(space.url)
    assert_nothing_is_left(visitor.page)


def test_a_publish_that_ends_after_signing_out_stores_nothing(visitor):
    page = visitor.page
    held = []
    page.route("**/v1/codes", lambda route: held.append(route))
    visitor.go("Publish")
    visitor.paste(toy.text("home/baking"))
    visitor.button("Publish").click()
    visitor.until(lambda: held)
    visitor.button("Sign out").click()
    assert_nothing_is_left(page)
    with page.expect_response("**/v1/codes"):
        held[0].continue_()
    page.wait_for_timeout(500)  # for a write that must not come
    assert_nothing_is_left(page)
    expect(page.get_by_text("Published 1 document")).to_have_count(0)


def test_a_name_in_use_gets_a_link_only_for_the_same_person(visit, space, ada):
    operator = visit(space.url).sign_in(space.token)
    operator.go("Operate")
    operator.page.get_by_label("Their name").fill("ada")
    operator.button("Make a sign-in link").click()
    expect(operator.page.get_by_role("alert")).to_contain_text("is in use")
    tokens = space.call("GET", "/v1/tokens", 200)["items"]
    assert [token["id"] for token in tokens if token["principal"] == "ada"] == [ada["id"]]
    operator.button("It is the same ada: make another link").click()
    expect(operator.page.get_by_label("Sign-in link for ada")).to_be_visible()


def test_a_name_is_in_use_while_it_has_a_token_or_a_subscription(server, space, ada):
    def invite(operator, principal, status):
        body = {"principal": principal, "roles": ["subscriber"], "new_principal": True}
        operator.call("POST", "/v1/tokens", status, json=body)

    invite(server, "operator", 409)
    invite(server, "ada", 201)  # in another space
    invite(space, "ad", 201)
    Caller(space.url, ada["token"], space.model).subscribe(toy.model().profile(toy.texts("home/baking", 3)))
    space.call("DELETE", f"/v1/tokens/{ada['id']}", 204)
    invite(space, "ada", 409)
