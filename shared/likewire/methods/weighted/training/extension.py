"""Generalisations for a weighted model: what each topic's leading keywords stand under."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from likewire.methods.learning.generalisation import by_cooccurrence, upper_topics
from likewire.methods.learning.selection import KeywordSelector, lowest_floor
from likewire.methods.learning.wordnet import WordNet
from likewire.methods.weighted.codec import WeightedCodec
from likewire.model_file.file import ModelFile
from likewire.model_file.generalisations import Generalisations
from likewire.model_file.ragged import Array

LEADING_KEYWORDS = 40
MOST_FOR_A_KEYWORD = 1  # every added word is archived with its code
MOST_DOCUMENTS = 12_000


def learn_generalisations(model: ModelFile, documents: csr_array, topics: Array, wordnet: WordNet | None) -> bytes:
    """By co-occurrence under the upper topics (topic sets, where labels are flat), and from WordNet if it is given."""
    codec = model.derived(WeightedCodec)
    keywords = [codec.keywords(topic)[:LEADING_KEYWORDS].astype(np.int64) for topic in range(len(model.topics))]
    step = -(-len(topics) // MOST_DOCUMENTS)
    presence = (documents[::step] > 0).astype(np.int32)
    topics = topics[::step]
    selector = KeywordSelector(presence, lowest_floor(len(topics)))
    found = by_cooccurrence(selector, topics, keywords, upper_topics(selector, topics, model.topics))
    pairs = [_commonest(found)]
    if wordnet is not None:
        pairs.append(_commonest(wordnet.generalisations(model.vocabulary.forms, len(model.vocabulary))))
    return Generalisations.write(*np.hstack(pairs))


def _commonest(found: csr_array) -> Sequence[Array]:
    """Each keyword's commonest generalisations, if they are commoner than it. Words are numbered from the commonest."""
    found.sort_indices()
    keywords, general = found.nonzero()
    kept = (np.arange(len(keywords)) - np.searchsorted(keywords, keywords) < MOST_FOR_A_KEYWORD) & (general < keywords)
    return keywords[kept], general[kept]
