"""The usual way to classify text in Python: tf-idf of stems, and a linear classifier."""

import re

import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

NAME = "TfidfVectorizer with stemming, LinearSVC"


def vectorizer() -> TfidfVectorizer:
    """With scikit-learn's own tokens, and PyStemmer: Snowball in C behind a cache, the quickest stemmer at hand."""
    stems = Stemmer.Stemmer("english", 200_000).stemWords
    words = re.compile(r"\b\w\w+\b").findall
    return TfidfVectorizer(analyzer=lambda text: stems(words(text.lower())), sublinear_tf=True)


def classifier() -> Pipeline:
    return make_pipeline(vectorizer(), LinearSVC())
