"""Two remarks of the paper as training options: a least mp (section 3.1), and several topics in a code (4.1.3)."""

import numpy as np

import likewire
from benchmarks.paper.corpus import prepared, quality, together
from benchmarks.unlabelled.measures import Table
from likewire.evaluation.alerts import draw_subscribers

EXAMPLES = 20
SUBSCRIBERS = 60
OPTIONS = (
    {},
    {"levels": 1},
    {"levels": 1, "min_mp": 0.8},
    {"topics_per_code": 2},
)


def training_options():
    """No test corpus keeps several labels, so a text of two topics is two test posts joined."""
    news = prepared("20newsgroups")
    labels = np.array(news.labels)
    places = np.arange(len(labels))
    partners = np.random.default_rng(0).permutation(places)
    joined = [f"{text}\n{news.texts[partner]}" for text, partner in zip(news.texts, partners, strict=True)]
    subscribers = draw_subscribers(news.labels, examples=EXAMPLES, count=SUBSCRIBERS)
    rows = []
    for options in OPTIONS:
        model = likewire.train(news.train_texts, news.train_labels, method="pks", **options)
        plain = model.encode_many(news.texts)
        streams = [(model.resolve(plain), places), (model.resolve(model.encode_many(joined)), partners)]
        figures = [[], []]
        for subscriber in subscribers:
            try:
                profile = model.profile([news.texts[place] for place in subscriber.examples])
            except likewire.InputError:  # the examples hold no keyword, so there is no alert
                figures = [[*own, [0, 0, 0]] for own in figures]
                continue
            wanted = labels == subscriber.topics[0]
            unseen = ~np.isin(places, subscriber.examples)
            for own, (resolved, second) in zip(figures, streams, strict=True):
                kept = unseen & unseen[second]
                own.append(quality(profile.judge(resolved).levels[kept] > 0, (wanted | wanted[second])[kept]))
        name = ", ".join(f"{option}={value}" for option, value in options.items()) or "None"
        rows.append((name, f"{np.mean([*map(len, plain)]):.1f}", *(together(np.mean(own, 0), 3) for own in figures)))
    header = ("Options", "Mean bytes", "Posts, P / R / F", "Two posts joined, P / R / F")
    yield Table(f"Training options on 20newsgroups: alerts from {EXAMPLES} examples", header, rows)
