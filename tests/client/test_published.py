"""The commands for what is published, and for renaming."""

from support import toy
from support.devices import write


def test_published_documents_keep_their_links_on_request_and_are_withdrawn_by_id(space, run, tmp_path):
    write(folder := tmp_path / "notes", "home/baking", 2)
    run(space, "publish", folder, "--link", "https://example.org/")
    run(space, "publish", folder, "--keep-links")
    listed = run(space, "published", "list", "--json").rows
    assert [each["url"].startswith("https://example.org/") for each in listed] == [True, True]
    assert "no document" in run(space, "published", "withdraw", "other", fails=True).err
    run(space, "published", "withdraw", listed[0]["document"])
    assert run(space, "published", "list", "--json").rows == listed[1:]


def test_a_document_with_no_word_left_is_refused(space, run, tmp_path):
    (tmp_path / "a.txt").write_text("regatta")
    assert "no word" in run(space, "publish", tmp_path / "a.txt", "--deny", "regatta", fails=True).err
    assert space.call("GET", "/v1/documents", 200)["items"] == []


def test_renaming_leaves_the_profile_as_it_is(space, run):
    id = space.subscribe(toy.model().profile(toy.texts("sport/sailing", 40)))
    before = space.call("GET", f"/v1/subscriptions/{id}", 200)
    assert before["subject"] in run(space, "subscriptions", "list").out
    run(space, "subscriptions", "rename", id, "Boats")
    assert space.call("GET", f"/v1/subscriptions/{id}", 200) == before | {"name": "Boats"}
