"""Thesis 6: how well translated queries find their English text, after each step of the translation."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from benchmarks.unlabelled.categories import wikispeedia
from benchmarks.unlabelled.measures import DATA, Table
from likewire.model import Model
from likewire.text.tokens import tokens
from likewire.translation.translator import Translator, keywords, open_dictionary, source_language, usage_of_model
from likewire.translation.usage import Usage
from likewire.wikipedia.index import WikipediaIndex

SHORT_QUERY = 5  # words
STEPS = {
    "candidates": "Word forms, compounds and names; the two likeliest candidates",
    "vocabulary": "+ only what the collection says",
    "bigrams": "+ bigram filter",
    "links": "+ Wikipedia links",
    "passages": "+ shared passages",
    "ranks": "+ the top three words by Rw",
}


@dataclass(frozen=True)
class Task:
    name: str
    language: str
    documents: list[str]
    relevant: list[int]
    queries: list[str]
    originals: list[str]


def mean_reciprocal_rank(task: Task, queries: Sequence[str]) -> float:
    """By the cosine of sublinear tf-idf over stems, less stop words. A tie counts against the query."""
    stem = Stemmer.Stemmer("english").stemWords
    weights = TfidfVectorizer(
        analyzer=lambda text: stem([w for w in re.findall(r"\w\w+", text.lower()) if w not in ENGLISH_STOP_WORDS]),
        sublinear_tf=True,
    )
    documents = weights.fit_transform(task.documents)
    cosines = (weights.transform(queries) @ documents.T).toarray()
    own = cosines[np.arange(len(queries)), task.relevant]
    return float(np.mean(1 / (cosines >= own[:, None]).sum(1)))


def xquad(title: str, file: str) -> Task:
    paragraphs, questions = (
        [json.loads(line) for line in (DATA / "clir" / f"xquad-{name}.jsonl").read_bytes().splitlines()]
        for name in ("paragraphs", file)
    )
    places = {row["id"]: place for place, row in enumerate(paragraphs)}
    german, english = ([row[language] for row in questions] for language in ("de", "en"))
    relevant = [places[row["relevant"]] for row in questions]
    return Task(title, "de", [row["text"] for row in paragraphs], relevant, german, english)


def hungarian(length: int | None) -> Task:
    """Each test sentence, or its first words, looks for its English twin among all the sentences."""

    def sentences(language: str, split: str) -> dict[str, str]:
        with gzip.open(DATA / "corpora" / f"sib200-{language}" / f"{split}.jsonl.gz") as lines:
            return {row["id"]: row["text"] for row in map(json.loads, lines)}

    queries = sentences("hun", "test")
    english = sentences("eng", "test") | sentences("eng", "train")
    places = {name: place for place, name in enumerate(english)}
    return Task(
        f"sib200, Hungarian, first {length} words" if length else "sib200, Hungarian",
        "hu",
        list(english.values()),
        [places[name] for name in queries],
        *([" ".join(texts[name].split()[:length]) for name in queries] for texts in (queries, english)),
    )


def figures(task: Task, wikipedia: WikipediaIndex) -> dict[str, float]:
    dictionary = open_dictionary(task.language)
    usage = Usage(task.documents)
    stop_words = source_language(task.language).stop_words

    def looked_up(word: str) -> str:
        return " ".join(dict.fromkeys(phrase for phrase, _ in dictionary.translations(word))) or word

    versions = defaultdict(list, {"Untranslated": task.queries})
    plain, linking = (Translator(task.language, dictionary, usage, index) for index in (None, wikipedia))
    for query in task.queries:
        words = [word for word in tokens(query) if word not in stop_words]
        versions["Plain look-up: every translation of each word"].append(" ".join(map(looked_up, words)))
        for step, slots in linking.steps(query):
            versions[STEPS[step]].append(" ".join(keywords(slots)))
        versions["All steps but Wikipedia links (the default)"].append(plain.translate(query))
    modelled = Translator(task.language, dictionary, usage_of_model(Model.starter()))
    versions["No corpus, only the starter model's words (`subscribe`)"] = list(map(modelled.translate, task.queries))
    versions["English originals"] = task.originals
    return {name: mean_reciprocal_rank(task, queries) for name, queries in versions.items()}


def run() -> Iterator[Table]:
    german = [xquad("XQuAD, German, held out", "more-queries"), xquad("XQuAD, German", "queries")]
    tasks = [*german, hungarian(None), hungarian(SHORT_QUERY)]
    with wikispeedia() as wikipedia:
        columns = [figures(task, wikipedia) for task in tasks]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    yield Table("Thesis 6: mean reciprocal rank", ["Queries", *(task.name for task in tasks)], rows)
