import numpy as np
import pytest
from selectolax.lexbor import LexborHTMLParser

import likewire
from benchmarks.paper.measures import similarities
from likewire.evaluation import report as reporting
from likewire.evaluation.searches import Searches
from support import needs, pks, toy

HOSTILE = '"><script>document.title="run"</script>'


@pytest.fixture(autouse=True)
def few_subscribers(monkeypatch):
    monkeypatch.setattr(reporting, "SUBSCRIBERS", 2)


def hostile_page():
    texts, labels = pks.layered_corpus()
    labels = [label + HOSTILE * (label == "home/baking") for label in labels]
    return reporting.report(likewire.train(texts, labels, method="pks"), texts, labels)


def test_page_has_every_chart_and_labels_stay_text():
    page = LexborHTMLParser(hostile_page())
    captions = [caption.text() for caption in page.css("figcaption")]
    for wanted in (
        "Precision by threshold",
        "Recall by",
        "By number of examples",
        "By cascade level",
        "Bytes",
        "Keywords",
    ):
        assert any(caption.startswith(wanted) for caption in captions)
    assert page.css_first(".topics td").text() == f"home/baking{HOSTILE}"
    assert len(page.css(".heat td[title]")) == 6 * 5
    assert "yeast" in page.css_first(".topics tbody tr").text()
    assert not page.css("script, link, img, [src], [href]")


def test_weighted_model_is_reported_on_labels_that_it_lacks():
    texts, labels = toy.corpus(each=6, first=500)
    page = LexborHTMLParser(reporting.report(toy.model(), texts, [label.split("/")[0] for label in labels]))
    assert len(page.css(".heat tbody tr")) == 3 and len(page.css(".topics tbody tr")) == 6
    assert "nan" not in page.css_first("main").html


def test_too_few_documents_are_refused():
    with pytest.raises(likewire.InputError, match="too few labelled documents"):
        reporting.report(toy.model(), *toy.corpus(each=2))


def test_searches_count_precision_and_recall_without_the_examples():
    texts = ["keel"] * 11 + ["flour"] * 11 + ["keel"] * 5
    labels = ["a/a"] * 11 + ["b/b"] * 11 + ["a/rare"] * 5
    plain, upper = (Searches(pks.layered_model(), texts, labels, 2, upper) for upper in (False, True))
    assert plain.by_threshold(1, [1, 2]) == pytest.approx(np.array([[(10 / 15 + 1) / 2, 1], [np.nan, 0]]), nan_ok=True)
    assert upper.at_own_threshold(1).tolist() == [1, 1]


def test_similarities_are_means_over_each_kind_of_pair():
    model = pks.layered_model()
    resolved = model.resolve(model.encode_many(["keel mast", "keel mast hull", "keel", "hull"]))
    assert similarities(resolved, ["a/x", "a/x", "a/y", "b/z"]) == (1 / 3, 1, 2)


@pytest.mark.server
def test_browser_styles_the_page_and_fits_it_to_a_phone():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=needs.program("chromium"))
        page = browser.new_page(viewport={"width": 380, "height": 800})
        page.set_content(hostile_page())
        assert page.title().startswith("likewire model")
        assert page.evaluate("getComputedStyle(document.querySelector('polyline')).fill") == "none"
        assert page.evaluate("document.documentElement.scrollWidth") == 380
