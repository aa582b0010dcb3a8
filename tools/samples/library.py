"""The samples that need no server. Each function writes its files, and returns what opening them must give."""

import json
import random
from pathlib import Path

import likewire
from likewire.export.table import flat_table
from likewire.extracts.collection import Collection
from likewire.extracts.network import Network
from likewire.extracts.sentences import sentence_scores
from likewire.extracts.training import train_sentences, train_words
from likewire.extracts.words import word_scores
from likewire.messages.batch import Batch, Item
from likewire.messages.cursor import Cursor
from likewire.methods.pks.training.counts import add_up, count_selected, count_words
from likewire.search.code_file import pack_codes
from likewire.training.from_counts import train_from_counts
from support import encyclopedia, pks, toy
from tools.samples import general

# They take the tokeniser through case, accents, punctuation, digits and a script without spaces.
AWKWARD_TEXTS = [
    "",
    "zzyzx qwop",
    "The KEELS, masts & rudders of two yachts: a skipper's régatta (1999), harbour-to-harbour!",
    "Ｏｒｂｉｔ\u00a0rockets\tlaunched 火箭发射 co\u00admet İstanbul Straße planets",
    f"{toy.text('home/baking')} {toy.text('sport/cycling')}",
]


def models() -> dict[str, likewire.Model]:
    texts, labels = toy.corpus(first=100)
    renamed = [label.replace("sport/sailing", "sea/boats") for label in labels]
    return {
        "weighted": toy.model(),
        "weighted-child": likewire.train(texts, renamed, budget=11, parent=toy.model()),
        "pks": pks.layered_model(),
        "pks-sets": likewire.train(*pks.layered_corpus(), method="pks", topics_per_code=3),
        "general": general.small_model(),
    }


def write_model(folder: Path, name: str, model: likewire.Model) -> dict:
    model.save(folder / f"{name}.model")
    texts = [*(toy.text(topic, 2000) for topic in toy.TOPICS), pks.quiet_text("sport/sailing"), *AWKWARD_TEXTS]
    documents = []
    for text, code in zip(texts, model.encode_many(texts), strict=True):
        meaning = model.explain(code)
        documents.append({"text": text, "code": code.hex(), "topics": meaning.topics, "keywords": meaning.keywords})
    about = {name: getattr(model, name) for name in ("id", "method", "language", "budget", "topics", "parent")}
    return {**about, "documents": documents}


def write_profile(folder: Path, name: str, model: likewire.Model) -> dict:
    wanted = ["sport/sailing", "home/baking"]
    examples = [text for topic in wanted for text in toy.texts(topic, 5)]
    profile = model.profile(examples, unlike=toy.texts("sport/cycling", 2), keywords=["spinnaker"])
    (folder / f"{name}.profile.json").write_text(json.dumps(profile.to_dict()), "utf-8")
    topics = [topic for topic in toy.TOPICS for _ in range(2)]
    texts = [toy.text(topic, 3000 + place) for place, topic in enumerate(topics)]
    codes = model.encode_many(texts)
    verdicts = zip(texts, topics, profile.matches(codes).tolist(), profile.scores(codes).tolist(), strict=True)
    return {
        "interests": [interest.name for interest in profile.interests],
        "documents": [
            {"text": text, "wanted": topic in wanted, "matches": matches, "score": score}
            for text, topic, matches, score in verdicts
        ],
    }


def write_rules(folder: Path, model: likewire.Model) -> dict:
    """A profile with all that format 3 adds. Each text would match, and its title decides."""
    options = {"require": ["regatta news"], "forbid": ["auction"], "languages": ["en"]}
    profile = model.profile(toy.texts("sport/sailing", 5), strictness="many", **options)
    (folder / "rules.profile.json").write_text(json.dumps(profile.to_dict()), "utf-8")
    titles = {"Regatta news": True, "Regatta news: an auction": False, "Harbour": False}
    return {"options": options, "text": toy.text("sport/sailing", 1000), "titles": titles}


def write_code_file(folder: Path, model: likewire.Model) -> dict:
    codes = model.encode_many([toy.text("sport/sailing"), "", toy.text("home/baking")])
    titles = ["Wind über Nacht", "", "Bread"]
    urls = ["https://example.org/wind", "", ""]
    (folder / "collection.codes").write_bytes(pack_codes(model, codes, titles, urls))
    return {"model": model.id, "codes": [code.hex() for code in codes], "titles": titles, "urls": urls}


def write_batch(folder: Path, model: likewire.Model) -> dict:
    items = [
        {"id": "plain"},
        {"id": "füll", "source": "pier", "version": 7, "title": "Tide", "url": "https://example.org/", "preview": "Up"},
    ]
    codes = model.encode_many([toy.text("sport/sailing"), ""])
    batch = Batch.of([Item(code=code, **item) for item, code in zip(items, codes, strict=True)], model.id)
    (folder / "batch.msgpack").write_bytes(batch.to_bytes())
    return {"model": model.id, "items": items, "codes": [code.hex() for code in codes]}


def describe_cursor() -> dict:
    cursor = Cursor(b"likewire", (0, 127, 5 * 1024 + 3, 1 << 62))
    return {"text": str(cursor), "identity": cursor.identity.hex(), "positions": cursor.positions}


def write_counts(folder: Path) -> dict:
    folder.mkdir()
    topics = ["home/baking", "sport/sailing"]
    labels = [topic for topic in topics for _ in range(12)]
    sites = {
        site: [toy.text(topic, first + place) for place, topic in enumerate(labels)]
        for site, first in (("a", 0), ("b", 100))
    }
    rounds = {site: count_words(texts, labels) for site, texts in sites.items()}
    (totals := add_up(list(rounds.values()))).save(folder / "totals.words")
    for site, texts in sites.items():
        rounds[site].save(folder / f"{site}.words")
        count_selected(texts, labels, totals).save(folder / f"{site}.selected")
    model = train_from_counts([folder / "totals.words", *folder.glob("*.selected")])
    words = {topic: toy.OWN_WORDS[topic] for topic in topics}
    assert all(model.explain(model.encode(text)).topics[0] == topic for topic, text in words.items())
    return {"documents": totals.topics, "texts": words}


def write_wikipedia(folder: Path, scratch: Path) -> dict:
    categories = [("Sailing boat", "Sport/Sailing"), ("Keel", "Sport/Sailing"), ("Crème brûlée", "Food")]
    links = [("Sailing boat", "Keel")]
    redirects = [("Yacht", "Sailing boat")]
    with encyclopedia.index_of(scratch, categories, links, redirects) as index:
        names = ("Yacht", "Keel", "Crème brûlée")
        articles = {name: index.article(*index.articles_named([name]))._asdict() for name in names}
        expected = {"counts": index.counts(), "articles": articles}
    index.path.rename(folder / "wikipedia.index")
    return expected | {"text": "The yacht's keel struck a rock while sailing.", "category": "Sport/Sailing"}


def _prose(topic: str, seed: int) -> str:
    rng = random.Random(seed)
    sentences = (toy.text(topic, 10 * seed + place).split()[: rng.randint(8, 16)] for place in range(6))
    return " ".join(f"{' '.join(words).capitalize()}." for words in sentences)


def write_networks(folder: Path) -> dict:
    labels = toy.TOPICS * 4
    texts = [_prose(topic, seed) for seed, topic in enumerate(labels)]
    train_words(texts, labels).save(folder / "words.network.json")
    train_sentences(texts).save(folder / "sentences.network.json")
    collection = Collection.of(texts[:2], "en")
    expected = {"texts": texts[:2]}
    for unit, scores in (("words", word_scores), ("sentences", sentence_scores)):
        expected[unit] = scores(collection, Network.load(folder / f"{unit}.network.json", unit)).round(4).tolist()
    return expected


def write(folder: Path, scratch: Path) -> dict:
    made = models()
    for name in ("pks", "pks-sets"):
        (folder / f"{name}.table").write_bytes(flat_table(made[name]))
    return {
        "models": {name: write_model(folder, name, model) for name, model in made.items()},
        "provenance": {"trained_on": toy.corpus()[0][::40], "never_seen": toy.texts("home/garden", 8)},
        "profiles": {name: write_profile(folder, name, made[name]) for name in ("weighted", "pks")},
        "general": general.write_files(folder, made["general"]),
        "rules": write_rules(folder, made["weighted"]),
        "code_file": write_code_file(folder, made["general"]),
        "batch": write_batch(folder, made["weighted"]),
        "cursor": describe_cursor(),
        "counts": write_counts(folder / "counts"),
        "wikipedia": write_wikipedia(folder, scratch),
        "networks": write_networks(folder),
    }
