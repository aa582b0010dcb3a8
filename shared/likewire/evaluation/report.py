"""One self-contained page on how a model does with some labelled documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from likewire.evaluation.alerts import draw_subscribers
from likewire.evaluation.report_charts import Html, Series, heat_map, histogram, legend, lines, page, table, tag
from likewire.evaluation.searches import Searches
from likewire.evaluation.topics import topic_figures
from likewire.methods.general.stream import GeneralStream
from likewire.methods.learning.selection import LIMITS, KeywordSelector, lowest_floor, numbered
from likewire.methods.pks.training.bags import StemPresence
from likewire.methods.pks.training.separability import Separability, usual_floor
from likewire.methods.table import method_of
from likewire.model import Model
from likewire.model_file.ragged import Array, row_sums
from likewire.model_file.resolved import ADDED
from likewire.progress import Progress, silent

SUBSCRIBERS = 60  # for each point of a chart
EXAMPLES = (1, 5, 10, 20)
USUAL_EXAMPLES = 5
KEYWORD_THRESHOLDS = (1, 2, 3, 4, 5)
SCORE_THRESHOLDS = (-4, -3, -2, -1, 0, 1, 2, 3, 4)
CHARTED_TOPICS = 30
SHOWN_KEYWORDS = 40


def report(model: Model, texts: Sequence[str], labels: Sequence[str], progress: Progress = silent) -> str:
    """The page, as HTML. The documents should be ones that the model was not trained on."""
    draw_subscribers(labels, examples=1, count=1)  # refuses too few documents before the long work
    progress("Writing the report", 0, 4)
    searches = Searches(model, texts, labels, SUBSCRIBERS)
    sections = [_overview(searches, labels), _alerts(searches), _separability(model, texts, labels), _sizes(searches)]
    body: list[Html] = []
    for done, section in enumerate(sections, 1):
        body += section
        progress("Writing the report", done, len(sections))
    topics = _topics(searches, labels) if model.trained else _stream_topics(searches, labels)
    return page(f"likewire model {model.id[:8]}", *body, *topics)


def _first_topics(searches: Searches) -> Array:
    """Each code's first topic by name, or an empty string."""
    topics = searches.resolved.topics
    first = topics[np.arange(len(topics)), (topics >= 0).argmax(axis=1)]
    names: Array = np.array([*searches.stream.topic_names, ""])[first]
    return names


def _usual_examples(searches: Searches) -> int:
    return USUAL_EXAMPLES if searches.possible(USUAL_EXAMPLES) else 1


def _overview(searches: Searches, labels: Sequence[str]) -> Iterator[Html]:
    model = searches.model
    examples = _usual_examples(searches)
    topics = f"{len(model.topics):,} topics" if model.trained else "topics learned from these documents' codes"
    yield tag("h1", "likewire model report")
    yield tag(
        "p",
        f"Model {model.id}: {model.method}, language {model.language}, {topics}, codes of up to "
        f"{model.budget} bytes. Measured on {len(labels):,} documents with {len(set(labels)):,} labels.",
    )
    precision, recall = np.nan_to_num(searches.at_own_threshold(examples))
    tiles = {
        f"of alerts are right, with {_examples(examples)}": f"{precision:.0%}",
        "of wanted documents raise an alert": f"{recall:.0%}",
        "bytes in a code, on average": f"{np.mean(list(map(len, searches.codes))):.1f}",
        "keywords in a code, on average": f"{np.mean(_keyword_counts(searches)):.1f}",
    }
    if (known := np.isin(labels, model.topics)).any():
        tiles["of codes name the right topic first"] = f"{np.mean((_first_topics(searches) == labels)[known]):.0%}"
    yield tag("div", *(tag("div", tag("b", figure), about) for about, figure in tiles.items()), kind="tiles")


def _examples(count: int) -> str:
    return f"{count} example{'s' * (count != 1)}"


def _alerts(searches: Searches) -> Iterator[Html]:
    model = searches.model
    usual = _usual_examples(searches)
    counts = [count for count in EXAMPLES if searches.possible(count)]
    counted = method_of(model).counts_keywords
    thresholds = KEYWORD_THRESHOLDS if counted else SCORE_THRESHOLDS
    yield tag("h2", "Alerts")
    yield tag(
        "p",
        f"Each point is a mean over at least {SUBSCRIBERS} simulated subscribers. Each gives a few documents of one "
        "label as examples, and wants the other documents of that label. Precision is the share of alerts that are "
        "wanted, among subscribers who get any. Recall is the share of wanted documents that raise an alert.",
    )
    curves = {_examples(count): searches.by_threshold(count, thresholds) for count in counts}
    axis = "keywords in common" if counted else "score (a profile's own threshold is 0)"
    charts = [
        lines(
            title,
            axis,
            thresholds,
            [Series(name, rows[:, at]) for name, rows in curves.items()],
            None if counted else 0,
        )
        for at, title in enumerate(("Precision by threshold", "Recall by threshold"))
    ]
    by_examples = np.array([searches.at_own_threshold(count) for count in counts])
    charts.append(lines("By number of examples", "examples", counts, _both(by_examples)))
    yield tag("div", *charts, kind="charts")

    settings: dict[str, dict[str, object]] = {
        f"strictness {name}": {"strictness": name} for name in ("many", "balanced", "strict")
    }
    if len(model.generalisations):
        settings |= {"without extension": {"extend": False}, "with extension": {"extend": True}}
    rows = [(name, *searches.at_own_threshold(usual, **options).tolist()) for name, options in settings.items()]
    levels = range(1, model.levels + 1) if method_of(model).has_cascade else range(0)
    by_level = np.array([searches.at_own_threshold(usual, levels=level) for level in levels])
    rows += [(f"up to level {level}", *both) for level, both in zip(levels, by_level.tolist(), strict=True)]
    charts = []
    if len(levels) > 1:
        charts.append(lines(f"By cascade level, with {_examples(usual)}", "levels", levels, _both(by_level)))
    caption = tag("figcaption", f"By option, with {_examples(usual)}")
    yield tag("div", *charts, tag("figure", caption, table(("Option", "Precision", "Recall"), rows)), kind="charts")


def _both(rows: Array) -> list[Series]:
    return [Series("precision", rows[:, 0]), Series("recall", rows[:, 1])]


def _separability(model: Model, texts: Sequence[str], labels: Sequence[str]) -> Iterator[Html]:
    names, topics = numbered(labels)
    charted = np.sort(np.argsort(-np.bincount(topics), kind="stable")[:CHARTED_TOPICS])
    shown = [names[topic] for topic in charted]
    scope = f" Shown are the {len(shown)} largest of the {len(names)} labels." if len(shown) < len(names) else ""
    among = np.isin(topics, charted)
    floor = usual_floor(topics[among])
    presence = StemPresence.of(texts, model.language).common(lowest_floor(len(texts))).presence
    selector = KeywordSelector(presence, floor, floor)
    charts = []
    for name, topic in zip(shown, charted, strict=True):
        sweep = selector.sweep(topics == topic)
        precision = np.where(sweep.selected[0], sweep.precision[0], np.nan)
        mp = int(sweep.best_limits()[0])
        series = [Series("precision", precision), Series("recall", sweep.recall[0]), Series("F", sweep.f[0])]
        charts.append(lines(name, f"least precision, % (mp {mp})", range(LIMITS), series, mp, small=True))
    yield tag("h2", "Keyword selection")
    yield tag(
        "p",
        "Precision-based Keyword Selection, run on these documents: how well a label's documents are selected by the "
        "words of at least a given precision. The dashed line is mp, the limit with the best F-measure. A label with "
        f"a high mp and a high peak is easy to identify. Words of fewer than {floor} documents are left out.{scope}",
    )
    yield legend(("precision", "recall", "F-measure"))
    yield tag("div", *charts, kind="charts small")

    yield tag("h2", "Separability")
    yield tag(
        "p",
        "The mp of each row's label, in percent, when the only other documents are those of the column's. "
        f"The stronger the colour, the harder the row is to tell from the column.{scope}",
    )
    yield heat_map(shown, Separability(presence[among], np.searchsorted(charted, topics[among])).pairwise)


def _keyword_counts(searches: Searches) -> Array:
    return row_sums(searches.resolved.starts, searches.resolved.marks < ADDED)


def _sizes(searches: Searches) -> Iterator[Html]:
    sizes = np.bincount(list(map(len, searches.codes)), minlength=searches.model.budget + 1)
    keywords = histogram("Keywords in a code", "keywords", np.bincount(_keyword_counts(searches), minlength=5))
    yield tag("h2", "Codes")
    yield tag("p", "The share of documents with each number of keywords and of bytes. A one-byte code matches nothing.")
    yield tag("div", keywords, histogram("Bytes in a code", "bytes", sizes), kind="charts")


def _topics(searches: Searches, labels: Sequence[str]) -> Iterator[Html]:
    model = searches.model
    found = _first_topics(searches).tolist()
    true = Counter(labels)
    figures = topic_figures(labels, found)
    rows = []
    for topic in model.topics:
        precision = figures[topic].precision if true[topic] and topic in found else np.nan
        recall = figures[topic].recall if true[topic] else np.nan
        rows.append((topic, true[topic], precision, recall, ", ".join(model.keywords(topic, SHOWN_KEYWORDS))))
    yield tag("h2", "Topics")
    yield tag(
        "p", f"Precision and recall of a code's first topic, and up to {SHOWN_KEYWORDS} of each topic's keywords."
    )
    yield table(("Topic", "Documents", "Precision", "Recall", "Keywords"), rows, "topics")


def _stream_topics(searches: Searches, labels: Sequence[str]) -> Iterator[Html]:
    found = _first_topics(searches)
    rows = []
    for topic in sorted(cast(GeneralStream, searches.stream).topics, key=lambda topic: -topic.share):
        if held := Counter(labels[place] for place in np.flatnonzero(found == topic.name).tolist()):
            [(label, count)] = held.most_common(1)
            rows.append((topic.name, held.total(), label, count / held.total(), ", ".join(topic.keywords)))
    yield tag("h2", "Topics")
    yield tag("p", "The topics that a server would find in these documents' codes, with no text and no labels.")
    yield table(("Topic", "Documents", "Commonest label", "Its share", "Keywords"), rows, "topics")
