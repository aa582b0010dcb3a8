import random
import subprocess
import sys

import numpy as np
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire import InputError, Model
from likewire.methods.general import layout
from likewire.methods.general.keywords import MOST_TOKENS

VOLCANO = "Magma rose in the crater, and the eruption sent lava down the volcano."


def keywords(text, **options):
    model = Model.starter()
    return model.explain(model.encode(text, **options)).keywords


def random_texts(count, words=40):
    rng, listed = random.Random(0), Model.starter().vocabulary.readable[:30_000]
    return [" ".join(rng.choices(listed, k=rng.randrange(words))) for _ in range(count)]


def test_a_code_holds_the_telling_words_and_no_stop_word():
    assert {"magma", "crater", "eruption", "lava", "volcano"} <= set(keywords(VOLCANO))
    assert not {"the", "and", "in"} & set(keywords(VOLCANO))
    assert Model.starter().encode("It is what it is, and that was that.") == b"\0"


def test_a_plural_counts_as_its_singular_and_an_unlisted_word_matches_itself():
    assert keywords("volcanoes") == keywords("Volcano") == ["volcano"]
    [hashed] = keywords("zorblaxite")
    assert hashed.startswith("#") and keywords("Zorblaxites") == [hashed]


def test_addresses_and_numbers_enter_no_code():
    assert keywords("lava ann.smith@example.org https://example.org/secret?key=tiger 4111111111111111") == ["lava"]


@pytest.mark.parametrize("gap", [" ", " " * 400])
def test_only_the_first_tokens_count(gap):
    filler = f"the{gap}" * (MOST_TOKENS - 1)
    assert keywords(f"{filler} lava glacier") == ["lava"]


@pytest.mark.parametrize("budget", [4, 11, 19, 20])
def test_codes_fit_the_budget_and_a_batch_gives_what_each_text_does(budget):
    model, texts = Model.starter(budget=budget), random_texts(200)
    codes = model.encode_many(texts)
    assert max(map(len, codes)) == budget and not model.faults(codes)
    assert codes == [model.encode(text) for text in texts]


@given(st.lists(st.integers(0, layout.NUMBERS - 1), unique=True, max_size=16), st.integers(4, 20))
def test_a_code_holds_the_first_of_its_candidates(candidates, budget):
    [code] = layout.write(np.array([[*candidates, -1]]), budget)
    words, faults = layout.read([code], budget)
    held = [word for word in words[0].tolist() if word >= 0]
    assert not faults and len(code) <= budget
    assert held == sorted(candidates[: len(held)]) and bool(held) == bool(candidates)


@given(st.lists(st.binary(max_size=22), max_size=30))
def test_any_bytes_are_refused_or_are_the_one_code_of_their_words(codes):
    words, faults = layout.read(codes, 20)
    for place, code in enumerate(codes):
        assert place in faults or layout.write(words[place : place + 1], 20) == [code]


def test_each_starter_refuses_the_codes_of_the_other():
    texts = [text for text in random_texts(2000) if text]
    for writer, reader in ((Model.starter(), Model.starter(version=1)), (Model.starter(version=1), Model.starter())):
        codes = [code for code in writer.encode_many(texts) if code != b"\0"]
        assert len(codes) > 1500 and len(reader.faults(codes)) == len(codes)


@pytest.mark.parametrize(
    ("denied", "forms"),
    [
        ("volcano", "volcano volcanoes volcanos Volcano's volcanic"),
        ("volcanoes", "volcano"),
        ("merger", "mergers merged merging merge"),
        ("child", "children"),
        ("mice", "mouse"),
        ("stop", "stopped stopping stops"),
        ("company", "companies"),
        ("José", "Jose josé"),
        ("Zorblax", "zorblax zorblaxes zorblaxed zorblaxian"),
    ],
)
def test_a_denied_word_is_out_in_every_form(denied, forms):
    assert keywords(f"glacier {forms}", deny=[denied]) == ["glacier"]
    assert list(Model.starter().example(f"glacier {forms}", deny=[denied])["keywords"]) == ["glacier"]


def test_denying_covers_nearly_all_that_a_stemmer_would():
    vocabulary, stemmer, families = Model.starter().vocabulary, Stemmer.Stemmer("english"), {}
    for word in vocabulary.readable[:16_384]:
        families.setdefault(stemmer.stemWord(word), []).append(word)
    pairs = [(words[0], other) for words in families.values() for other in words[1:]]
    assert len(pairs) > 2000
    assert sum(vocabulary.denies(vocabulary.denied([word]), other) for word, other in pairs) > 0.97 * len(pairs)


def test_the_starter_is_whole_and_small_and_its_first_version_is_kept():
    data = Model.starter().to_bytes()
    assert len(data) <= 15_000_000 and Model.from_bytes(data).id == Model.starter().id
    assert Model.starter(budget=11).id != Model.starter().id
    assert Model.starter(version=1).id == "ff609245d9b7657e816e94e25ca3e4a5"


@pytest.mark.parametrize(
    "options", [{"language": "th"}, {"budget": 3}, {"budget": 21}, {"version": 3}, {"version": 1, "budget": 11}]
)
def test_a_starter_that_does_not_exist_is_refused(options):
    with pytest.raises(InputError, match="starter model"):
        likewire.Model.starter(**options)


def test_encoding_reads_no_vectors_and_loads_no_matcher():
    program = (
        "import sys, likewire; model = likewire.Model.starter(); model.encode('lava');"
        "print(sorted(model.parts._read), [name for name in ('scipy', 'numba', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['appeal', 'vocabulary'] []\n"


@pytest.mark.parametrize("budget", [4, 11, 20])
def test_a_code_reads_the_same_alone_as_in_bulk(budget):
    chance = np.random.default_rng(budget)
    candidates = np.array([chance.choice(2 ** chance.integers(5, 17), 16, replace=False) for _ in range(300)])
    codes = layout.write(candidates, budget)
    flipped = [(int.from_bytes(code) ^ 1 << int(chance.integers(8 * len(code)))).to_bytes(len(code)) for code in codes]
    codes += [*flipped, *(code[:-1] for code in codes), *(code + b"\0" for code in codes), b"\0", bytes(20)]
    words, faults = layout.read_in_bulk(codes, budget)
    assert 300 < len(faults) < 900
    for place, code in enumerate(codes):
        alone = layout.read([code], budget)
        assert (alone.words.tolist(), alone.faults.get(0)) == ([words[place].tolist()], faults.get(place))
