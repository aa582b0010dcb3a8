"""Chapter 3: keyword selection, Most Keywords and separability."""

from collections import Counter

import numpy as np
from scipy.special import xlogy
from sklearn.naive_bayes import BernoulliNB

from benchmarks.paper.corpus import CAPACITY, CORPORA, Plot, prepared, quality, together
from benchmarks.unlabelled.measures import Table
from likewire.evaluation.report_charts import Series, lines
from likewire.methods.learning.selection import KeywordSelector, frequencies
from likewire.methods.pks.training.cascade import identify
from likewire.methods.pks.training.separability import Separability

# Keywords, mp, and precision and recall on test documents, in percent.
TABLE_3_1 = {
    "alt.atheism": (4, 38, 44, 56),
    "comp.graphics": (36, 37, 51, 47),
    "comp.os.ms-windows.misc": (34, 39, 57, 54),
    "comp.sys.ibm.pc.hardware": (34, 40, 46, 36),
    "comp.sys.mac.hardware": (35, 36, 54, 41),
    "comp.windows.x": (34, 36, 58, 30),
    "misc.forsale": (2, 44, 76, 35),
    "rec.autos": (21, 42, 63, 60),
    "rec.motorcycles": (20, 75, 90, 53),
    "rec.sport.baseball": (20, 37, 51, 57),
    "rec.sport.hockey": (22, 57, 80, 32),
    "sci.crypt": (23, 71, 87, 54),
    "sci.electronics": (28, 19, 47, 22),
    "sci.med": (24, 46, 80, 45),
    "sci.space": (23, 46, 70, 44),
    "soc.religion.christian": (5, 56, 71, 65),
    "talk.politics.guns": (29, 43, 54, 58),
    "talk.politics.mideast": (28, 67, 87, 67),
    "talk.politics.misc": (35, 25, 46, 33),
    "talk.religion.misc": (34, 26, 53, 27),
}
TABLE_3_2 = {"mp": (0.954, -0.248, 0.129), "ep": (0.863, -0.191, 0.150)}
# The mean length of a list, the best F of mutual information, and precision, recall and F of the three methods.
TABLE_3_5 = {
    "20newsgroups": (24.6, 0.50, (0.430, 0.566, 0.488), (0.478, 0.540, 0.507), (0.615, 0.458, 0.502)),
    "ohsumed": (39.7, 0.35, (0.348, 0.279, 0.310), (0.363, 0.527, 0.430), (0.434, 0.408, 0.407)),
    "reuters21578": (237.9, 0.42, (0.354, 0.492, 0.412), (0.460, 0.516, 0.486), (0.636, 0.410, 0.475)),
}
LENGTHS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
DRAWS = 30
HIGH_FLOOR = 100
OTHER_FLOORS = (20, 50, 200)


def table_3_1():
    news = prepared("20newsgroups")
    rows = []
    found = identify(news.presence, news.lists)
    for topic, (label, one) in enumerate(zip(news.names, news.lists, strict=True)):
        name = label.partition("/")[2]
        training = (one.precision, one.recall, one.f)
        test = quality(found == topic, news.topics == topic)
        percents = [together(np.multiply(figures, 100), 0) for figures in (training, test)]
        length, mp, *published = TABLE_3_1[name]
        rows.append((name, one.floor, len(one.words), length, one.mp, mp, *percents, together(published, 0)))
    header = (
        "Topic",
        "Floor",
        "Keywords",
        "Paper",
        "mp",
        "Paper",
        "Training P / R / F",
        "Test P / R / F",
        "Paper P / R",
    )
    yield Table("Table 3.1: keyword lists on 20newsgroups, in percent", header, sorted(rows))


def table_3_2():
    news = prepared("20newsgroups")
    rows = []
    frequent = KeywordSelector(news.bags.presence, HIGH_FLOOR)
    high = [frequent.select(news.train_topics == topic, CAPACITY) for topic in range(len(news.names))]
    for floor, lists in (("From the budget", news.lists), (f"{HIGH_FLOOR} or more", high)):
        found = identify(news.presence, lists)
        precisions = [quality(found == topic, news.topics == topic)[0] for topic in range(len(lists))]
        whole = [(one.mp / 100 - own, one.precision - own) for one, own in zip(lists, precisions, strict=True)]
        subsets = list(_subset_errors(news, lists, found))
        for name, of_lists, errors in zip(TABLE_3_2, np.transpose(whole), np.transpose(subsets), strict=True):
            figures = together((np.mean(errors <= 0), np.mean(errors), np.std(errors)), 3)
            rows.append((floor, name, int(np.sum(of_lists <= 0)), len(errors), figures, together(TABLE_3_2[name], 3)))
    header = ("Floor", "Estimate", "Whole lists OK", "Subsets", "OK rate / bias / deviation", "Paper")
    yield Table("Table 3.2: estimates against the measured precision of keyword subsets", header, rows)


def _subset_errors(corpus, lists, found):
    """Of mp and ep. A subset is the keywords that a test document has of the topic that Most Keywords gives it."""
    for topic, one in enumerate(lists):
        held = corpus.presence[found == topic][:, one.words].toarray() > 0
        right = corpus.topics[found == topic] == topic
        for subset, documents in Counter(map(tuple, held.tolist())).items():
            if documents >= len(found) / 1000:
                measured = np.mean(right[held[:, subset].any(axis=1)])
                yield one.mp / 100 - measured, one.precision - measured


def table_3_5():
    rows = []
    for name in CORPORA:
        corpus = prepared(name)
        (length, best, *published) = TABLE_3_5[name]
        ranked = _by_mutual_information(corpus)
        lists = [one.words for one in corpus.lists]
        ours = {
            "Mutual information, naive Bayes": _bayes(
                corpus, [r[: len(w)] for r, w in zip(ranked, lists, strict=True)]
            ),
            "PKS, naive Bayes": _bayes(corpus, lists),
            "PKS, Most Keywords": corpus.quality(corpus.model.resolve(corpus.codes).topics[:, 0]),
        }
        for (method, figures), paper in zip(ours.items(), published, strict=True):
            rows.append((name, method, together(figures, 3), together(paper, 3)))
        best_f = max(_bayes(corpus, [words[:size] for words in ranked])[2] for size in LENGTHS)
        rows.append((name, "Mutual information's best F, 1 to 500 words", f"{best_f:.2f}", f"{best:.2f}"))
        rows.append(
            (name, f"Keywords in each of {len(lists)} lists", f"{np.mean([*map(len, lists)]):.1f}", str(length))
        )
    yield Table("Table 3.5: classification", ("Corpus", "Method", "P / R / F", "Paper"), rows)


def _by_mutual_information(corpus):
    """For each topic, the words in order of their information about being in it."""
    total = len(corpus.train_topics)
    overall = corpus.selector.frequencies
    ranked = []
    for topic in range(len(corpus.names)):
        target = corpus.train_topics == topic
        inside = frequencies(corpus.bags.presence[target])
        size = target.sum()
        cells = np.array([inside, size - inside, overall - inside, total - size - overall + inside])
        margins = np.array([overall, total - overall])
        ranked.append(np.argsort(xlogy(margins, margins).sum(0) - xlogy(cells, cells).sum(0), kind="stable"))
    return ranked


def _bayes(corpus, lists):
    """Each topic against the rest, by a classifier that sees only that topic's list."""
    training = corpus.bags.presence.tocsc()
    test = corpus.presence.tocsc()
    figures = []
    for topic in np.unique(corpus.topics):
        selected = np.zeros(len(corpus.topics), bool)
        if len(words := lists[topic]):
            selected = BernoulliNB().fit(training[:, words], corpus.train_topics == topic).predict(test[:, words])
        figures.append(quality(selected, corpus.topics == topic))
    return np.mean(figures, axis=0)


def figure_3_14():
    news = prepared("20newsgroups")
    rng = np.random.default_rng(0)
    draws = {count: [rng.permutation(len(news.names))[: count + 1] for _ in range(DRAWS)] for count in range(2, 11)}
    table = Separability(news.bags.presence, news.train_topics)
    rows = _estimates(table, draws)
    header = ("Off-topics", "Measured mp", "Estimated", "Bias", "Mean absolute error")
    yield Table(f"Figure 3.14: mp estimated from pairs, at a floor of {table.floor}", header, rows)
    counts, measured, estimated, _, error = zip(*rows, strict=True)
    series = [Series("measured", measured), Series("estimated", estimated), Series("error", error)]
    yield Plot("Figure 3.14", [lines("mp against several topics", "off-topics", counts, series)])

    others = [Separability(news.bags.presence, news.train_topics, floor) for floor in OTHER_FLOORS]
    by_floor = []
    for one, own in [(table, rows), *((other, _estimates(other, draws)) for other in others)]:
        by_floor.append((one.floor, float(np.nanmin(one.pairwise)), *np.mean(own, axis=0)[3:].tolist()))
    yield Table("Figure 3.14 by floor", ("Floor", "Hardest pair", "Bias", "Mean absolute error"), sorted(by_floor))


def _estimates(table, draws):
    rows = []
    for count, groups in draws.items():
        measured = np.array([table.measured(group)[0] for group in groups])
        estimated = np.array([table.estimated(group[0], group[1:]) for group in groups])
        errors = estimated - measured
        rows.append((count, measured.mean(), estimated.mean(), errors.mean(), np.abs(errors).mean()))
    return rows
