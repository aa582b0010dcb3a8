"""Chapter 4: document extension."""

import os

import numpy as np

from benchmarks.paper.corpus import CORPORA, Plot, prepared, together
from benchmarks.paper.measures import similarities
from benchmarks.unlabelled.measures import Table
from likewire.evaluation.report_charts import Series, lines
from likewire.evaluation.searches import Searches
from likewire.methods.learning.generalisation import upper_topics
from likewire.methods.learning.wordnet import WordNet
from likewire.model_file.generalisations import PART, Generalisations

# Before and after extension: between upper topics, within one, and within a topic.
TABLE_4_2 = {
    "20newsgroups": ((0.0102, 0.0137), (0.1640, 0.2098), (0.2824, 0.4274)),
    "reuters21578": ((0.0094, 0.0474), (0.0957, 0.2604), (0.0164, 0.0527)),
}
THRESHOLDS = range(1, 11)
EXAMPLES = (1, 5, 10, 20)
SUBSCRIBERS = 40


def table_4_2():
    rows = []
    for name in CORPORA:
        corpus = prepared(name)
        groups = upper_topics(corpus.selector, corpus.train_topics, corpus.names)
        upper = {topic: f"set {place}" for place, group in enumerate(groups) for topic in group}
        labels = [f"{upper.get(topic, topic)}/{topic}" for topic in corpus.topics.tolist()]
        plain = corpus.model.resolve(corpus.codes)
        ours = np.transpose([similarities(plain, labels), similarities(corpus.model.extend(plain), labels)])
        for source, pairs in ((name, ours), ("Paper", TABLE_4_2.get(name))):
            if pairs is not None:
                between, within, _ = np.diff(pairs).ravel()
                rows.append((source, *(together(pair, 4) for pair in pairs), f"{within / between:.1f}"))
    header = ("Corpus", "Between upper topics", "Within an upper topic", "Within a topic", "Gain within ÷ between")
    yield Table("Table 4.2: keywords that two documents share, without / with extension", header, rows)


def figure_4_9():
    news = prepared("20newsgroups")
    models = {"None": news.model.revised({PART: b""}), "Co-occurrence": news.model}
    vocabulary = news.model.vocabulary
    general = news.model.generalisations.general.tolist()
    keywords = {*news.model.codec.places, *general}
    forms = {form: word for form, word in vocabulary.forms.items() if word in keywords}
    for distance in (0, 1, 2):
        wordnet = WordNet(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"), distance)
        pairs = wordnet.generalisations(forms, len(vocabulary)).nonzero()
        models[f"WordNet {distance}"] = news.model.revised({PART: Generalisations.write(*pairs)})
    curves = {}
    for name, model in models.items():
        searches = Searches(model, news.texts, news.labels, SUBSCRIBERS, upper=True)
        runs = np.ma.masked_invalid([searches.by_threshold(n, THRESHOLDS, levels=1, extend=True) for n in EXAMPLES])
        curves[name] = runs.mean(axis=0).filled(np.nan)
    rows = [(least, *(together(curve[at]) for curve in curves.values())) for at, least in enumerate(THRESHOLDS)]
    title = "Figure 4.9: precision / recall of the upper topic, as means over 1, 5, 10 and 20 examples"
    yield Table(title, ("Threshold", *curves), rows)
    charts = [
        lines(measure, "threshold", THRESHOLDS, [Series(name, curve[:, at]) for name, curve in curves.items()])
        for at, measure in enumerate(("Precision", "Recall"))
    ]
    yield Plot("Figure 4.9", charts)
