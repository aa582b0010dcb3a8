"""The web page in a space of several languages."""

import json
import subprocess
from collections import Counter

import pytest
from playwright.sync_api import expect

from likewire_services.web.routes import STATIC
from support import languages, needs
from support.browser import PHONE

RUSSIAN = "Вулкан извергался всю ночь, и лава медленно стекала по склону горы к морю."


@pytest.mark.server
@pytest.mark.everywhere
def test_each_text_gets_its_languages_model_and_a_reader_the_languages_wanted(visit, server, starter):
    space = server.new_space(starter)
    visitor = visit(space.url, viewport=PHONE).sign_in(space.token)
    page = visitor.page
    visitor.paste(languages.text("music", "en"))
    assert not any("/eld/" in each.url for each in visitor.requests)
    for language in ("de", "es"):
        space.push(languages.model(language))
    wanted = page.get_by_role("group", name="Alerts in")
    expect(wanted.get_by_role("checkbox")).to_have_count(3)
    wanted.get_by_label("English").uncheck()
    visitor.choose({f"{seed}.txt": languages.text("volcano", "de", seed) for seed in (100, 101)})
    expect(visitor.examples).to_contain_text(["English", "German", "German"])
    visitor.assert_fits()
    visitor.subscribe()
    (listed,) = space.call("GET", "/v1/subscriptions", 200)["items"]
    assert (listed["model"], listed["languages"]) == (languages.model("de").id, ["de", "es"])

    visitor.go("Publish")
    news = {
        (subject, tag): languages.text(subject, tag) for subject in languages.SUBJECTS for tag in ("en", "de", "es")
    }
    page.get_by_label("Send titles too").check()
    visitor.choose({f"{subject}-{tag}.txt": text for (subject, tag), text in news.items()} | {"ru.txt": RUSSIAN})
    visitor.await_state("Set aside 1 document")
    visitor.button("Publish 9").click()
    visitor.await_state("Published 9 documents")
    models = {"en": starter, "de": languages.model("de"), "es": languages.model("es")}
    published = {each["title"]: each["model"] for each in space.call("GET", "/v1/documents", 200)["items"]}
    assert published == {f"{subject}-{tag}": models[tag].id for subject, tag in news}

    visitor.go("Inbox")
    expect(visitor.titles).to_have_count(4)
    assert sorted(visitor.titles.all_inner_texts()) == ["music-de", "music-es", "volcano-de", "volcano-es"]
    expect(visitor.notifications.filter(has_text="volcano-es")).to_contain_text("Spanish")

    visitor.go("Search")
    visitor.fill({"Written in": "Spanish", "Words to search for": "pan"})
    visitor.button("Search").click()
    expect(page.get_by_role("list", name="Results").get_by_role("heading").first).to_contain_text("baking")


def detected(texts, among):
    script = f"""import {{ detectedLanguage }} from "{(STATIC / "page" / "detection.js").as_uri()}";
        import {{ json }} from "node:stream/consumers";
        const texts = await json(process.stdin);
        console.log(JSON.stringify(texts.map((text) => detectedLanguage(text, {json.dumps(among)}))));"""
    command = [needs.program("node"), "--input-type=module", "-e", script]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts), text=True))


def test_only_what_is_surely_foreign_is_set_aside():
    texts = [RUSSIAN, "Вулкан", "", "12 345", languages.text("music", "de"), "x" * 50_000]
    assert detected(texts, ["en", "de"]) == [None, "en", "en", "en", "de", "en"]


@pytest.mark.server
def test_english_documents_are_kept_and_other_languages_told_apart():
    """With `-s` it prints the figures of the page's reference."""
    english = "20newsgroups agnews banking77 bbc debian huffpost ohsumed reuters21578 sib200-eng stackoverflow-titles"
    for corpus in english.split():
        found = detected([text[:20_000] for text in needs.corpus(corpus, "test")[0]], ["en", "de", "es"])
        print(corpus, Counter(found))
        assert found.count(None) <= len(found) / 1000
        assert found.count("en") >= 0.98 * len(found)
    for corpus, wanted in {"deu": "de", "spa": "es", "rus": None, "hin": None}.items():
        found = detected(needs.corpus(f"sib200-{corpus}", "test")[0], ["en", "de", "es"])
        print(corpus, Counter(found))
        assert found.count(wanted) >= 0.9 * len(found)
