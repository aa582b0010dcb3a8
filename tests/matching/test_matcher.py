"""The matcher gives what scoring every profile against every code gives, whichever engine it uses."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import tracemalloc
import weakref
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import likewire
from likewire.matching import engine, reasons
from likewire.matching import interest as bounds
from likewire.matching.compiled import algebra, grouping, keywords, lanes, ordering, scanning, search, shortlist, tile
from likewire.matching.interest import Interest
from likewire.matching.matcher import Matcher, Reason, warm_up
from likewire.methods.general.views import PaddedBags
from likewire.model_file.codec import Features
from likewire.model_file.generalisations import Generalisations
from likewire.model_file.ragged import starts_of
from likewire.model_file.resolved import ADDED, NO_TOPIC, Resolved
from likewire.model_file.stream import STRENGTH_SCALE
from support import general, pks, toy


@pytest.fixture(params=["plain", "compiled"])
def either_engine(request, monkeypatch):
    monkeypatch.setattr(engine, "use_compiled", lambda **work: request.param == "compiled")


@pytest.fixture
def compiled():
    warm_up()


@cache
def model_of(method):
    """With generalisations and more than one level, so that every option has an effect."""
    if method == "pks":
        return pks.layered_model()
    if method == "pks with three topics a code":
        return likewire.train(*pks.layered_corpus(), method="pks", topics_per_code=3)
    words = np.arange(len(toy.model(levels=2).vocabulary))
    return toy.model(levels=2).revised({"generalisations": Generalisations.write(words[::3], words[::3] * 7 % 40)})


@cache
def stream(method):
    texts = [text for topic in toy.TOPICS for text in [*toy.texts(topic, 6), pks.quiet_text(topic)]]
    mixed = [f"{one[:60]} {other[:60]}" for one, other in zip(texts, texts[9:], strict=False)]
    return model_of(method).encode_many([*texts, *mixed, "", "the of and"])


def brute_force(profiles, resolved):
    """Rows of row, column, interest, level and score."""
    found = []
    for column, profile in profiles.items():
        scores, levels, interests = (values.tolist() for values in profile.judge(resolved))
        found += [(row, column, interests[row], level, scores[row]) for row, level in enumerate(levels) if level]
    return sorted(found)


def listed(matches):
    fields = matches.rows, matches.columns, matches.interests, matches.levels, matches.scores
    return list(zip(*(field.tolist() for field in fields), strict=True))


def plain_reason(model, interest, resolved, row):
    code, weights = (
        resolved.take([row]),
        dict(zip(interest.words.tolist(), interest.word_weights.tolist(), strict=True)),
    )
    marks = dict(zip(code.words.tolist(), code.marks.tolist(), strict=True))
    shared = sorted((word for word in marks if weights.get(word, 0) > 0), key=lambda word: (-weights[word], word))
    topics = [model.topics[topic] for topic in code.topics[(code.confidences > 0) & (code.topics >= 0)]]
    return Reason(
        interest.name,
        list(dict.fromkeys(topics)),
        [model.vocabulary.readable[word] for word in shared if marks[word] < ADDED],
        [model.vocabulary.readable[word] for word in shared if marks[word] >= ADDED and interest.extend],
    )


def general_reason(learned, interest, resolved, row):
    vocabulary = learned.model.vocabulary
    words = resolved.take([row]).words
    vectors = learned.keyword_vectors(words).astype(int)
    nearness = dict(zip(words.tolist(), (vectors @ interest.vector[: vectors.shape[1]]).tolist(), strict=True))
    weights = dict(zip(interest.words.tolist(), interest.word_weights.tolist(), strict=True))
    worth = {word: weights.get(word, 0) + near // STRENGTH_SCALE for word, near in nearness.items()}
    least = reasons._NEAR_SHARE * max(nearness.values())
    counting = [word for word in worth if weights.get(word, 0) > 0 or (nearness[word] >= least and worth[word] > 0)]
    spellings = {word: vocabulary.readable[word] for word in counting if word < vocabulary.listed}
    spellings |= interest.spellings
    shown = [spellings.get(word) for word in sorted(counting, key=lambda word: (-worth[word], word))]
    topic = resolved.topics[row, 0]
    return Reason(interest.name, [learned.topic_names[topic]] if topic > 0 else [], list(filter(None, shown)), [])


def reason(profile, place, resolved, row):
    interest = profile.interests[place]
    if profile.model.trained:
        return plain_reason(profile.model, interest, resolved, row)
    spellings = {word: spelling for one in profile.interests for word, spelling in one.spellings.items()}
    return general_reason(profile.stream, replace(interest, spellings=spellings), resolved, row)


def check(matcher, profiles, resolved, explained=20):
    matches, expected = matcher.select(resolved), brute_force(profiles, resolved)
    assert listed(matches) == expected
    step = len(expected) // explained + 1
    assert matcher.reasons(resolved, matches.take(slice(None, None, step))) == [
        reason(profiles[column], place, resolved, row) for row, column, place, *_ in expected[::step]
    ]
    return matches


@cache
def built(method, topics, strictness, levels, extend, steered):
    texts = [text for topic in topics for text in toy.texts(topic, 3, first=2000)]
    steering = {"unlike": toy.texts(toy.TOPICS[0], 1), "keywords": ["yeast"], "disabled": ["keel"]} if steered else {}
    return model_of(method).profile(texts, strictness=strictness, levels=levels, extend=extend, **steering)


RECIPES = st.tuples(
    st.lists(st.sampled_from(toy.TOPICS), min_size=1, max_size=3, unique=True).map(tuple),
    st.sampled_from(["many", "balanced", "strict"]),
    st.sampled_from([None, 1, 2]),
    st.sampled_from([None, True, False]),
    st.booleans(),
)


@pytest.mark.parametrize("method", ["weighted", "pks", "pks with three topics a code"])
@settings(max_examples=15)
@given(steps=st.lists(RECIPES | st.integers(0, 9), min_size=3, max_size=10))
def test_any_order_of_adding_and_removing_equals_brute_force(either_engine, method, steps):
    model, matcher, profiles = model_of(method), Matcher(), {}
    resolved = model.extend(model.resolve(stream(method)))
    for step in steps:
        if isinstance(step, tuple):
            column = matcher.add(profile := built(method, *step))
            assert column not in profiles
            profiles[column] = profile
        elif profiles:
            matcher.remove(column := sorted(profiles)[step % len(profiles)])
            del profiles[column]
    matches = check(matcher, profiles, resolved)
    rows, columns = matcher.match(stream(method))
    assert (rows.tolist(), columns.tolist()) == (matches.rows.tolist(), matches.columns.tolist())
    assert len(matcher) == len(profiles)
    assert bool(len(matches)) == bool(profiles)


UNLISTED = "zorblax"
PRUNED, UNPRUNED = 600, 60  # texts of a stream


@cache
def general_stream(size):
    return general.model().stream(general.codes(general.texts(size)))


@cache
def general_codes():
    """Enough for several groups, with hashed words, rare listed ones, and codes that lie near no topic."""
    texts = list(general.texts(520, first=1000).values())
    texts += [f"{UNLISTED} quuxle{number} {text}" for number, text in enumerate(texts[:24])]
    rare = " ".join(general.model().vocabulary.readable[100_000:100_003])
    return general.model().encode_many([*texts, f"{rare} {texts[0]}", UNLISTED, general.VOLCANO, general.RATES, ""])


@cache
def general_profiles(size):
    model, learned = general.model(), general_stream(size)
    examples = [toy.texts(topic, 3) for topic in toy.TOPICS]
    rare = " ".join(model.vocabulary.readable[100_000:100_003])
    profiles = [
        *(model.profile(texts, stream=learned) for texts in examples),
        model.profile([f"{UNLISTED} {rare} {text}" for text in examples[0]], stream=learned),
        model.profile(examples[4], stream=learned, unlike=examples[5], keywords=[UNLISTED], disabled=["yeast"]),
        model.profile([general.ERUPTION], stream=learned),
    ]
    profiles.append(replace(profiles[0], interests=sum((one.interests for one in profiles[:6:2]), ())))
    return list(map(generous, profiles))


def generous(profile):
    """Each interest's threshold is reached by a quarter of the codes, whatever the calibration."""
    interests = []
    for one in profile.interests:
        scores = replace(profile, interests=(replace(one, gated=False),)).scores(general_codes())
        interests.append(replace(one, thresholds=(one.thresholds[0] + round(np.quantile(scores, 0.75) / one.unit),)))
    return replace(profile, interests=tuple(interests))


@pytest.mark.parametrize("size", [0, UNPRUNED, PRUNED])
def test_the_general_method_equals_brute_force(either_engine, size):
    profiles, codes = general_profiles(size), general_codes()
    interests = [interest for profile in profiles for interest in profile.interests]
    assert any(interest.gated for interest in interests) == (size == PRUNED)
    assert max(len(profile.interests) for profile in profiles) > 1
    assert any(((one.words > 0xFFFF) & (one.words < general.model().vocabulary.listed)).any() for one in interests)

    matcher, resolved = Matcher(profiles), general_stream(size).resolve(codes)
    matches = check(matcher, dict(enumerate(profiles)), resolved)
    assert len(matches) > 100
    assert matches.interests.max() > 0
    rows, columns = matcher.match(codes)
    assert (rows.tolist(), columns.tolist()) == (matches.rows.tolist(), matches.columns.tolist())

    assert listed(matcher.select(Resolved.unpack(resolved.pack()))) == listed(matches)

    last = resolved.take(slice(-30, None))
    told = matcher.reasons(last, check(matcher, dict(enumerate(profiles)), last, explained=1000))
    assert any(UNLISTED in one.keywords for one in told)


def views_by_engine(monkeypatch, learned, codes):
    sample = learned.learn().sample
    resolved = learned.model.resolve(codes)
    bags = PaddedBags.of_rows(resolved.starts, resolved.words)
    for choice in (False, True):
        monkeypatch.setattr(engine, "use_compiled", lambda choice=choice, **work: choice)
        yield sample.view(bags, sample.uncentred(bags))


@pytest.mark.parametrize("size", [0, UNPRUNED, PRUNED])
def test_both_engines_place_codes_alike(compiled, monkeypatch, size):
    learned = general_stream(size)
    for codes in ([*learned.codes[:9], *general_codes()], general_codes()[:1]):
        plain, fast = views_by_engine(monkeypatch, learned, codes)
        assert plain.place.any()
        assert all(map(np.array_equal, plain, fast))


def test_both_engines_learn_a_stream_alike(compiled, monkeypatch):
    known = general_stream(PRUNED)
    resolved = []
    for choice in (False, True):
        monkeypatch.setattr(engine, "use_compiled", lambda choice=choice, **work: choice)
        stream = known.model.stream(known.codes)
        resolved.append((stream.resolve(general_codes()).pack(), stream.learn().sample.transform.tobytes()))
    assert resolved[0] == resolved[1]


def test_both_engines_bind_a_profile_alike(compiled, monkeypatch):
    stored, learned, bound = general_profiles(PRUNED)[4].to_dict(), general_stream(PRUNED), []
    for choice in (False, True):
        monkeypatch.setattr(engine, "use_compiled", lambda choice=choice, **work: choice)
        bound.append([one.to_dict() for one in likewire.Profile.from_dict(stored, learned.model, learned).interests])
    assert bound[0] == bound[1]


def test_both_engines_place_codes_alike_among_many_ties(compiled, monkeypatch):
    """Codes that differ by an unlisted word alone have one meaning, and are as like a third as each other."""
    model = general.model()
    twins = model.encode_many([f"volcano lava eruption quuxle{number}" for number in range(150)])
    learned = model.stream([*twins, *general_stream(UNPRUNED).codes])
    plain, fast = views_by_engine(monkeypatch, learned, [*twins[:3], model.encode("volcano ash"), *general_codes()[:9]])
    assert all(map(np.array_equal, plain, fast))


@settings(max_examples=8)
@given(seed=st.integers(0), sizes=st.lists(st.integers(1, 4), min_size=1, max_size=5))
def test_any_weights_under_a_stream_equal_brute_force(either_engine, seed, sizes):
    rng, learned = np.random.default_rng(seed), general_stream(PRUNED)
    resolved = learned.resolve(general_codes()).take(slice(rng.choice([0, 480]), None))
    held = np.unique(resolved.words)

    def interest():
        one = random_interest(rng, learned.model, learned)
        words = np.unique(rng.choice(held, len(one.words)))
        return replace(one, words=words, word_weights=one.word_weights[: len(words)])

    base = general_profiles(PRUNED)[0]
    profiles = [replace(base, interests=tuple(interest() for _ in range(size))) for size in sizes]
    check(Matcher(profiles), dict(enumerate(profiles)), resolved)


@pytest.mark.parametrize("method", ["general", "weighted", "pks"])
def test_marks_equal_brute_force_and_settle_their_codes(either_engine, method):
    if method == "general":
        unmarked, codes = general_profiles(PRUNED), general_codes()
    else:
        subjects = [*((topic,) for topic in toy.TOPICS[:3]), tuple(toy.TOPICS[3:])]
        unmarked, codes = [built(method, one, "many", None, None, False) for one in subjects], stream(method)
    codes = list(dict.fromkeys(code for code in codes if code != b"\0"))
    profiles, verdicts = {}, {}
    for column, profile in enumerate(unmarked):
        matched = profile.matches(codes)
        right, wrong = (np.flatnonzero(rows)[:2].tolist() for rows in (~matched, matched))
        profiles[column] = profile.marked([codes[row] for row in right], [codes[row] for row in wrong])
        verdicts |= {(row, column): row in right for row in right + wrong}
    matcher = Matcher(profiles.values())
    matcher.remove(0)
    matcher.add(unmarked[0])
    profiles[0] = unmarked[0]

    matches = check(matcher, profiles, matcher.stream.resolve(codes))
    pairs = list(zip(matches.rows.tolist(), matches.columns.tolist(), strict=True))
    assert set(verdicts.values()) == {True, False}
    assert all((pair in pairs) == (right if pair[1] else not right) for pair, right in verdicts.items())
    assert list(zip(*(side.tolist() for side in matcher.match(codes)), strict=True)) == pairs


def some(rng, size, most):
    return np.sort(rng.choice(size, rng.integers(min(size, most) + 1), replace=False))


def random_interest(rng, model, learned=None):
    """Tiny weights make ties and points just at a threshold; the largest would show an overflow."""
    learned = learned or model.stream()
    all_topics = len(learned.topic_names)
    tiny = rng.random() < 0.5

    def weights(count, most):
        return rng.integers(-1, 2, count) if tiny else rng.integers(-2 * most, 2 * most, count).clip(-most, most)

    words, topics = some(rng, len(model.vocabulary), 100), some(rng, all_topics, bounds.MOST_TOPICS)
    thresholds = rng.integers(-1, 4, rng.integers(model.levels) + 1) * (1 if tiny else 50_000)
    return Interest(
        words=words.astype(np.uint16),
        word_weights=weights(len(words), bounds.MOST_WORD_WEIGHT).astype(np.int16),
        thresholds=tuple(np.where(rng.random(len(thresholds)) < 0.03, -bounds.MOST_THRESHOLD, thresholds).tolist()),
        allowed=some(rng, all_topics, 4).astype(np.int16),
        gated=bool(rng.random() < 0.7),
        exclusion=int(rng.integers(4)),
        extend=bool(rng.random() < 0.5),
        vector=weights(learned.dimensions, bounds.MOST_VECTOR_WEIGHT).astype(np.int8),
        topics=topics.astype(np.int16),
        topic_weights=weights(len(topics), bounds.MOST_TOPIC_WEIGHT).astype(np.int16),
        other_topics_weight=int(weights(1, bounds.MOST_TOPIC_WEIGHT)[0]),
        unit=1.0 if tiny else rng.random() + 1e-9,
        offset=0.0 if tiny else rng.normal(),
        name=f"interest {rng.integers(1000)}",
    )


def random_profile(rng, model, interests):
    interests = tuple(random_interest(rng, model) for _ in range(interests))
    return replace(built("pks", ("home/baking",), "many", None, None, False), model=model, interests=interests)


def random_codes(rng, model, count):
    shape = count, max(model.levels, 2)
    topics = np.where(rng.random(shape) < 0.2, NO_TOPIC, rng.integers(len(model.topics), size=shape)).astype(np.int16)
    words = [rng.permutation(some(rng, len(model.vocabulary), 20)) for _ in range(count)]
    starts = starts_of([len(row) for row in words])
    marks = rng.integers(model.levels, size=starts[-1]) | ADDED * (rng.random(starts[-1]) < 0.3)
    confidences = rng.integers(16, size=shape).astype(np.uint8)
    return Resolved(topics, confidences, starts, np.concatenate(words).astype(np.uint16), marks.astype(np.uint8))


@cache
def widened(method):
    """As far as scoring can tell, a model with four levels and with more topics than a gate has bits."""
    wide = model_of(method).revised(topics=[f"topic {number}" for number in range(70)], levels=4)
    wide.codec = model_of(method).codec
    return wide


@pytest.mark.parametrize("method", ["weighted", "pks"])
@settings(max_examples=20)
@given(seed=st.integers(0), wide=st.booleans(), sizes=st.lists(st.integers(1, 4), min_size=1, max_size=6))
def test_any_weights_and_rules_equal_brute_force(either_engine, method, seed, wide, sizes):
    rng, model = np.random.default_rng(seed), widened(method) if wide else model_of(method)
    profiles = [random_profile(rng, model, size) for size in sizes]
    check(Matcher(profiles), dict(enumerate(profiles)), random_codes(rng, model, rng.integers(1, 60)))


@pytest.mark.parametrize("method", ["weighted", "pks"])
def test_many_passes_and_tiles_equal_brute_force(compiled, monkeypatch, method):
    monkeypatch.setattr(grouping, "MOST_COMPARED", 50)
    monkeypatch.setattr(search, "MOST_CODES", 70)
    monkeypatch.setattr(search, "FIRST_ROOM", 2)
    monkeypatch.setattr(search, "_spare", [])
    rng, model = np.random.default_rng(0), widened(method)
    profiles = [random_profile(rng, model, size) for size in [*rng.integers(1, 4, 60), 64, *[1] * 70, 63, 2]]
    assert len(check(Matcher(profiles), dict(enumerate(profiles)), random_codes(rng, model, 150))) > 1000


def test_codes_with_every_word_equal_brute_force(compiled):
    rng, model = np.random.default_rng(0), likewire.Model.starter(version=1)
    words = np.arange(count := len(model.vocabulary), dtype=np.uint16)
    rules = {"gated": False, "extend": True, "thresholds": (-bounds.MOST_THRESHOLD,)}
    interest = replace(random_interest(rng, model), words=words[::100], word_weights=words[::100] % 7 + 1, **rules)
    profile = replace(random_profile(rng, model, 1), interests=(interest,))
    marks, topics = np.repeat([0, ADDED], count).astype(np.uint8), np.zeros((2, 2), np.int16)
    resolved = Resolved(topics, topics.astype(np.uint8), starts_of([count] * 2), np.tile(words, 2), marks)
    assert len(check(Matcher([profile]), {0: profile}, resolved)) == 2


def test_interests_too_large_for_one_tile_equal_brute_force(compiled, monkeypatch):
    monkeypatch.setattr(tile, "MOST_ROWS", 3500)
    rng, model = np.random.default_rng(0), likewire.Model.starter(version=1)

    def large():
        words = np.sort(rng.choice(len(model.vocabulary), 2 * bounds.MOST_WORDS, replace=False)).astype(np.uint16)
        rules = {"gated": False, "extend": True, "thresholds": (0,)}
        interest = replace(random_interest(rng, model), words=words, word_weights=words % 7 + 1, **rules)
        return replace(random_profile(rng, model, 1), interests=(interest,))

    profiles = dict(enumerate(large() for _ in range(32)))
    matcher = Matcher(profiles.values())
    assert len(check(matcher, profiles, random_codes(rng, model, 30)))
    assert len(matcher._scorers.tiling._tiles) > 32 / tile.LANES


def test_changes_between_batches_equal_brute_force_and_leave_few_tiles(compiled):
    rng, model = np.random.default_rng(0), widened("weighted")
    resolved = random_codes(rng, model, 12)
    pool = [random_profile(rng, model, size) for size in rng.integers(1, 4, 30)]
    judged = [brute_force({0: profile}, resolved) for profile in pool]
    matcher, held = Matcher(), {}
    for share_removed in [0.1] * 100 + [0.5] * 50 + [0.9] * 100:
        for _ in range(rng.integers(1, 4)):
            if held and rng.random() < share_removed:
                matcher.remove(column := int(rng.choice(list(held))))
                del held[column]
            else:
                chosen = rng.integers(len(pool))
                held[matcher.add(pool[chosen])] = chosen
        expected = [(row, column, *rest) for column, chosen in held.items() for row, _, *rest in judged[chosen]]
        assert listed(matcher.select(resolved)) == sorted(expected)
        if interests := sum(len(pool[chosen].interests) for chosen in held.values()):
            assert len(matcher._scorers.tiling._tiles) <= 2 * interests / tile.LANES + 1


def test_one_change_in_a_large_matcher_rebuilds_two_tiles_at_most(compiled):
    rng, model = np.random.default_rng(0), model_of("weighted")
    resolved = random_codes(rng, model, 3)
    profiles = [random_profile(rng, model, 1) for _ in range(10)]
    matcher = Matcher(profiles * 100)
    matcher.select(resolved)
    before = list(matcher._scorers.tiling._tiles.values())
    matcher.remove(500)
    matcher.add(profiles[1])
    matcher.select(resolved)
    assert 1 <= len(set(map(id, matcher._scorers.tiling._tiles.values())) - set(map(id, before))) <= 2


def test_threads_that_match_after_a_change_all_get_every_match(compiled):
    rng, model = np.random.default_rng(0), model_of("weighted")
    resolved = random_codes(rng, model, 20)
    profiles = [random_profile(rng, model, 2) for _ in range(10)] * 30
    matcher = Matcher(profiles[:1])
    matcher.select(resolved)
    for profile in profiles[1:]:
        matcher.add(profile)
    with ThreadPoolExecutor(4) as pool:
        found = list(map(listed, pool.map(matcher.select, [resolved] * 8)))
    assert found == [listed(Matcher(profiles).select(resolved))] * 8 != [[]] * 8


def test_vectors_at_their_bounds_equal_brute_force(compiled, monkeypatch):
    """Some processors add two products in 16 bits, which large numbers would overflow."""
    rng, model = np.random.default_rng(0), model_of("weighted")
    resolved, learned = random_codes(rng, model, 90), model.stream()
    levels = np.repeat([64, 65, 127], 30)[:, None]
    vectors = (levels * rng.choice([-1, 1], (90, learned.dimensions))).astype(np.int8)
    resolved = replace(resolved, meanings=vectors)
    monkeypatch.setattr(learned, "features", lambda codes: Features(np.ones_like(codes.marks), codes.meanings))
    rules = {"gated": False, "thresholds": (-bounds.MOST_THRESHOLD,)}
    interests = [replace(random_interest(rng, model), vector=np.sign(one) * 127, **rules) for one in vectors[::9]]
    profiles = [replace(random_profile(rng, model, 1), interests=(one,)) for one in interests]
    for rows in (slice(30), slice(None)):
        assert len(check(Matcher(profiles), dict(enumerate(profiles)), resolved.take(rows))) > 200


@pytest.mark.server  # it needs none, but compiles every kernel anew
@pytest.mark.parametrize("features", ["", "+avx2"])
def test_the_kernels_for_other_processors_equal_brute_force(tmp_path, features):
    """This processor may have instructions that others lack, so their forms would never run."""
    if features and features not in lanes._FEATURES:
        pytest.skip("this processor lacks AVX2")
    chosen = (
        test_many_passes_and_tiles_equal_brute_force,
        test_vectors_at_their_bounds_equal_brute_force,
        test_both_engines_place_codes_alike,
    )
    tests = [f"{__file__}::{test.__name__}" for test in chosen]
    other = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    subprocess.run(command, env=os.environ | other, check=True)


def test_nothing_is_compiled_after_warming_up_and_no_kernel_holds_the_gil(compiled):
    model, codes = model_of("weighted"), stream("weighted")
    matcher = Matcher([model.profile(toy.texts("home/baking", 3))])
    for resolved in (Resolved.unpack(model.resolve(codes).pack()), model.resolve(codes).take(slice(30, None))):
        assert matcher.reasons(resolved, matcher.select(resolved).take(slice(None, None, 2)))
    assert len(matcher.match(codes * 10)[0])
    matcher = Matcher(general_profiles(PRUNED))
    matcher.stream._placed.clear()
    resolved = matcher.stream.resolve(general_codes())
    assert matcher.reasons(resolved, matcher.select(resolved))
    modules = algebra, grouping, keywords, lanes, ordering, scanning, shortlist, tile
    options = [(one, getattr(one, "targetoptions", None)) for module in modules for one in vars(module).values()]
    kernels = [one for one, own in options if own and not own.get("no_cpython_wrapper")]
    assert {(len(one.signatures), one.targetoptions["nogil"]) for one in kernels} == {(1, True)}


def test_a_small_use_never_imports_numba():
    script = """
import sys, likewire
model = likewire.Model.starter(version=1)
text = "The telescope found a comet in orbit round a distant star, beyond the planets of the solar system."
likewire.Matcher([model.profile([text])]).match([model.encode(text)] * 1000)
model = likewire.Model.starter()
codes = model.encode_many([text] * 2000)
matcher = likewire.Matcher([model.profile([text], stream=model.stream(codes))])
resolved = matcher.stream.resolve(codes[:1000])
assert matcher.reasons(resolved, matcher.select(resolved))
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_plain_work_adds_up_to_loading_but_never_waits_for_another_thread(monkeypatch):
    loads = []
    for name, value in {"_loaded": False, "_done": Counter(), "_loading": threading.Lock()}.items():
        monkeypatch.setattr(engine, name, value)
    monkeypatch.setattr(search, "compile_kernels", lambda: loads.append(1))
    small = engine.PLAIN_LIMITS["pairs"] * 3 // 5
    assert not engine.use_compiled(pairs=small)
    with engine._loading:
        assert not engine.use_compiled(pairs=small)
    assert engine.use_compiled(pairs=small)
    assert engine.use_compiled()
    assert loads == [1]


def test_a_matcher_keeps_no_profile_and_under_4_kb_an_interest():
    model = likewire.Model.starter(version=1)
    stored = model.profile([" ".join(model.keywords(model.topics[0], 400))] * 2).to_dict()
    Matcher([likewire.Profile.from_dict(stored, model)])
    tracemalloc.start()
    try:
        matcher = Matcher(likewire.Profile.from_dict(stored, model) for _ in range(50))
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert held < 4096 * len(matcher) * len(stored["interests"])
    matcher.add(profile := likewire.Profile.from_dict(stored, model))
    weights = weakref.ref(profile.interests[0].word_weights)
    del profile
    assert weights() is None


def test_a_copy_for_another_process_stands_alone(compiled):
    matcher = Matcher([toy.model().profile(toy.texts("home/baking", 3))])
    codes = toy.model().encode_many(toy.texts("home/baking", 5, first=0))
    matcher.match(codes)
    copy = pickle.loads(pickle.dumps(matcher))
    assert copy._scorers.addresses[0] != matcher._scorers.addresses[0]
    assert copy.match(codes)[0].tolist() == matcher.match(codes)[0].tolist() != []


def test_what_belongs_to_another_model_is_refused(either_engine):
    small, large = toy.model(), likewire.Model.starter(version=1)
    matcher = Matcher([own := small.profile(toy.texts("home/baking", 3))])
    foreign = large.profile([text := "The telescope found a comet in orbit round a distant star."])
    for attempt, code in (
        (lambda: matcher.add(foreign), "wrong_model"),
        (lambda: matcher.add(replace(own, interests=foreign.interests)), "malformed_profile"),
        (lambda: matcher.select(large.resolve([large.encode(text)])), "wrong_model"),
    ):
        with pytest.raises(likewire.InputError) as refusal:
            attempt()
        assert refusal.value.code == code
    assert len(matcher) == 1


def test_a_removed_column_is_gone_until_it_is_reused(either_engine):
    model = toy.model()
    profile, resolved = (
        model.profile(toy.texts("home/baking", 3)),
        model.resolve([model.encode(toy.text("home/baking"))]),
    )
    matcher = Matcher([profile] * 3)
    matches = matcher.select(resolved)
    matcher.remove(1)
    for attempt in (lambda: matcher.remove(1), lambda: matcher.remove(-1), lambda: matcher.reasons(resolved, matches)):
        with pytest.raises(KeyError):
            attempt()
    assert matcher.select(resolved).columns.tolist() == [0, 2]
    assert [matcher.add(profile), matcher.add(profile)] == [1, 3]
