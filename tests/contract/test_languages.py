"""One space, several languages."""

import json
from pathlib import Path

import pytest

import likewire
from likewire.client.publishing import Publication
from support import languages, web_feeds
from support.commands import run

pytestmark = pytest.mark.server

RUSSIAN = "Вулкан извергался всю ночь, и лава медленно стекала по склону горы к морю."


@pytest.fixture
def space(server):
    """English is active, and German and Spanish are live."""
    operator = server.new_space(likewire.Model.starter())
    for language in ("de", "es"):
        operator.push(languages.model(language))
    return operator


def examples(subject, language):
    return [languages.text(subject, language, seed) for seed in range(100, 105)]


def news():
    subjects = ("volcano", "music", "baking")
    return {f"{each}-{tag}": languages.text(each, tag) for each in subjects for tag in ("en", "de", "es")}


def alerts(space, subscription, field="document"):
    return {item[field]: item["language"] for item in space.feed(subscription)}


def subscribe(space, subject, language, **options):
    return space.call("POST", "/v1/subscriptions", 201, json={"texts": examples(subject, language), **options})


def test_each_text_gets_its_languages_model_and_each_reader_the_languages_wanted(space):
    english = subscribe(space, "volcano", "en")
    german = subscribe(space, "music", "de", languages=["de", "es-MX"])
    assert (german["model"], german["languages"]) == (languages.model("de").id, ["de", "es"])
    items = [{"id": id_, "text": text} for id_, text in (news() | {"russian": RUSSIAN}).items()]
    assert space.call("POST", "/v1/documents", 202, json={"items": items}) == {"accepted": 10, "set_aside": 1}
    assert alerts(space, english["id"]) == {"volcano-en": "en", "volcano-de": "de", "volcano-es": "es"}
    assert alerts(space, german["id"]) == {"music-de": "de", "music-es": "es"}
    [reason] = (item["keywords"] for item in space.feed(english["id"]) if item["language"] == "de")
    assert reason and set(reason) <= set(languages.words("volcano", "de"))

    # An edit keeps the profile's language, and takes examples in any.
    edit = {"languages": ["en"], "add": examples("baking", "es")}
    assert space.call("PATCH", f"/v1/subscriptions/{german['id']}", 200, json=edit)["model"] == german["model"]
    later = [{"id": f"later-{id_}", "text": text} for id_, text in news().items()]
    space.call("POST", "/v1/documents", 202, json={"items": later})
    assert alerts(space, german["id"]).keys() == {"music-de", "music-es", "later-music-en", "later-baking-en"}


def test_a_required_word_is_found_in_translation(space):
    made = subscribe(space, "volcano", "en", require=["ash"])
    for language, word, other in (("de", "Asche", "Rauch"), ("en", "ash", "smoke")):
        model = space.model if language == "en" else languages.model(language)
        common = " ".join(languages.words("volcano", language)[:2] + languages.words("volcano", language)[3:6])
        space.publish({f"with-{language}": f"{common} {word}", f"without-{language}": f"{common} {other}"}, model)
    assert alerts(space, made["id"]).keys() == {"with-de", "with-en"}


def test_the_client_follows_the_languages_that_a_space_gains_and_loses(server, tmp_path):
    space = server.new_space(likewire.Model.starter())
    documents = [Publication(id_, text) for id_, text in news().items() if not id_.endswith("en")]
    with likewire.Client(space.url, space.token, cache=tmp_path) as client:
        client.push_model(languages.model("de"))
        subscription = client.subscribe(examples("baking", "de"))
        assert subscription["model"] == languages.model("de").id
        with pytest.warns(UserWarning, match="set aside 3"):
            assert client.publish(documents) == 3
        client.push_model(languages.model("es"))
        assert client.publish(documents) == 6
        assert sorted(space.documents(subscription["id"])) == ["baking-de", "baking-es"]
        assert {hit["document"] for hit in client.search(examples("music", "en"), limit=2)} == {"music-de", "music-es"}
        client.retire_model(languages.model("de").id)
        assert list(client.space_models().ids) == ["en", "es"]


def test_a_web_feeds_declared_language_is_only_a_hint(space):
    subscription = subscribe(space, "volcano", "es")["id"]
    entries = (news() | {"russian": RUSSIAN}).items()
    items = [web_feeds.tagged(link=f"https://a.test/{id_}", description=text) for id_, text in entries]
    with web_feeds.serving() as site:
        site.body = web_feeds.rss("<language>en-us</language>", *items)
        feed = web_feeds.follow(space, site.url)
    assert (feed["count"], feed["set_aside"]) == (9, 1)
    assert alerts(space, subscription, "url") == {f"https://a.test/volcano-{tag}": tag for tag in ("en", "de", "es")}


def test_the_commands_pick_languages_and_count_what_they_set_aside(space, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = {"URL": space.url, "TOKEN": space.token, "STATE": tmp_path / "state", "CACHE": tmp_path / "cache"}
    for name, value in settings.items():
        monkeypatch.setenv(f"LIKEWIRE_{name}", str(value))
    folders = {"news": news() | {"russian": RUSSIAN}, "mine": dict(enumerate(examples("music", "de")))}
    for folder, texts in folders.items():
        Path(folder).mkdir()
        for name, text in texts.items():
            Path(folder, f"{name}.txt").write_text(text, encoding="utf-8")
    printed = run("publish news --titles").err
    assert "Published 9 documents" in printed and "set aside 1" in printed
    assert "model push starter --language" in run("publish news --language ru", fails=True).err

    def heard(command):
        lines = map(json.loads, run(f"{command} --backfill --once --json").out.splitlines())
        return sorted(line["language"] for line in lines if "interest" in line)

    assert heard("subscribe mine") == ["de", "en", "es"]
    assert heard("subscribe mine --name some --languages de,es") == ["de", "es"]
    assert heard("watch mine --local --languages es") == ["es"]
    found = run("search --query violin --languages de --top 1 --json").out
    assert json.loads(found)["title"].startswith("music-de")
    assert "none of the languages wanted" in run("subscribe mine --languages fr --once", fails=True).err
    assert "no language tag" in run("subscribe mine --languages german --once", fails=True).err


def test_examples_in_another_language_take_the_kept_options_along(space):
    made = subscribe(space, "volcano", "en", keywords=["violin"], unlike=examples("baking", "es"))
    space.call("PUT", f"/v1/subscriptions/{made['id']}", 200, json={"texts": examples("volcano", "de")})
    profile = space.call("GET", f"/v1/subscriptions/{made['id']}", 200)["profile"]
    assert (profile["language"], profile["keywords"]) == ("de", ["geige"])
    assert {word for example in profile["unlike"] for word in example["keywords"]} & set(
        languages.words("baking", "de")
    )
