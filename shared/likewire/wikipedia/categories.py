"""A text's Wikipedia categories, from the titles that its words spell (Schönhofen's thesis 5).

A title is *recognised* when the text holds all of its stems, or all but one. Then

    a word      Rw = tf · log(N / cf)                   of N categories, cf have the word in a title
    an article  Ra = Σw Rw · 1/aw · 1/na · St/Lt        aw articles have the word, and na have the very title;
                                                        the text holds St of the title's Lt words
    a category  Rc = vc/dc · Σa Ra                      the text supports vc of the dc words in the category's titles

An article with redirects counts once, by its best name.
"""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from likewire.errors import InputError
from likewire.wikipedia.index import WikipediaIndex

Integers = NDArray[np.integer]


def _pairs(high: Integers, low: Integers) -> Integers:
    return high.astype(np.int64) << 32 | low


class Categoriser:
    def __init__(self, index: WikipediaIndex) -> None:
        self.index = index
        self._categories = index.categories()
        if len(self._categories) < 2:
            raise InputError(
                f"{index.path} holds fewer than two categories. Build it from an XML dump, or with --categories",
                code="no_categories",
            )
        self._word = lru_cache(maxsize=50_000)(self._look_up)

    def _look_up(self, stem: str) -> tuple[Integers, float]:
        """A stem's postings, and Rw/aw for one occurrence."""
        postings = np.array(self.index.postings(stem), np.int32).reshape(-1, 5)
        if not len(postings):
            return postings, 0.0
        return postings, math.log(len(self._categories) / len(set(postings[:, 4]))) / self.index.article_count(stem)

    def categories(self, text: str, own_names: Iterable[str] = (), most: int = 20) -> list[tuple[str, float]]:
        """The best categories with their scores. Articles titled as one of `own_names` have no say."""
        counted = [(*self._word(stem), tf) for stem, tf in Counter(self.index.stems.of_text(text)).items()]
        found = [(postings, weight * tf) for postings, weight, tf in counted if len(postings)]
        if not found:
            return []
        # One row for each word of the text, name that holds it, and category of that name's article.
        name, article, length, namesakes, category = np.concatenate([postings for postings, _ in found]).T
        word = np.repeat(np.arange(len(found)), [len(postings) for postings, _ in found])
        weight = np.array([weight for _, weight in found])[word]

        _, title = np.unique(_pairs(name, category), return_inverse=True)
        present = np.bincount(title)[title]
        title_score = np.bincount(title, weight)[title] / namesakes * present / length
        kept = (present >= length - 1) & ~np.isin(article, list(self.index.articles_named(own_names)))
        article = article[kept]
        category = category[kept]
        word = word[kept]
        title_score = title_score[kept]

        members, member = np.unique(_pairs(category, article), return_inverse=True)
        article_score = np.zeros(len(members))
        np.maximum.at(article_score, member, title_score)
        numbers, supporting = np.unique(np.unique(_pairs(category, word)) >> 32, return_counts=True)
        sums = np.bincount(np.searchsorted(numbers, members >> 32), article_score)
        scores = sums * supporting / [self._categories[number][1] for number in numbers.tolist()]
        best = np.argsort(-scores, kind="stable")[:most]
        return [(self._categories[int(numbers[place])][0], float(scores[place])) for place in best if scores[place] > 0]
