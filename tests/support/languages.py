"""Small general models in German and Spanish, whose words have the vectors of their English translations."""

from functools import cache

import numpy as np

import likewire
from likewire.methods.general.packing import WordTable, packed_model, unit
from likewire.text.tokens import tokens

# English, German, Spanish
SUBJECTS = {
    "volcano": """volcano vulkan volcán, lava lava lava, ash asche ceniza, crater krater cráter,
        eruption ausbruch erupción, magma magma magma, smoke rauch humo, mountain berg montaña""",
    "music": """violin geige violín, concert konzert concierto, orchestra orchester orquesta, piano klavier piano,
        melody melodie melodía, choir chor coro, composer komponist compositor, song lied canción""",
    "baking": """bread brot pan, flour mehl harina, oven ofen horno, dough teig masa, yeast hefe levadura,
        cake kuchen pastel, sugar zucker azúcar, baker bäcker panadero""",
}
_SENTENCES = {
    "en": "The {} and the {} were not yet with the {}, because the {} was already there for the {}.",
    "de": "Der {} und die {} waren noch nicht bei dem {}, weil das {} schon für den {} gewesen ist.",
    "es": "El {} y la {} no estaban todavía con los {}, porque el {} ya estaba allí para las {}.",
}


def words(subject, language):
    return [entry.split()[list(_SENTENCES).index(language)] for entry in SUBJECTS[subject].split(",")]


def text(subject, language, seed=0):
    return _SENTENCES[language].format(*np.random.default_rng(seed).choice(words(subject, language), 5, replace=False))


@cache
def model(language):
    english = likewire.Model.starter()
    own = [word for subject in SUBJECTS for word in words(subject, language)]
    numbers = np.array([english.vocabulary.find(word) for subject in SUBJECTS for word in words(subject, "en")])
    stops = sorted(set(tokens(_SENTENCES[language])))
    size = len(own) + len(stops)
    vectors = np.vstack([unit(english.codec.vectors(numbers)), np.zeros((len(stops), 256))])
    table = WordTable(own + stops, np.full(size, 1e-5), vectors, np.ones(size), np.arange(size) < len(own))
    endings = {"plurals": [["e", ""]], "inflections": [["e", ""]], "suffixes": []}
    background = [" ".join(np.random.default_rng(seed).choice(own, 5, replace=False)) for seed in range(100)]
    return likewire.Model.of(packed_model(table, language, endings, [], background))
