import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire.methods.pks.layout import PksLayout, Segment
from support import needs, pks, toy

SIZES = [[40, 3, 0, 8], [17, 9, 1, 0], [5, 40, 16, 2]]


def slowly_read(code):
    """A code's segments, or None if it is malformed."""
    segments = []
    rest = b"" if code == b"\0" else code
    while rest:
        level, topic = divmod(int.from_bytes(rest[:2]), 4096)
        size = SIZES[level][topic] if level < 3 and topic < 4 else 0
        end = 2 + (size + 7) // 8
        mask = int.from_bytes(rest[2:end], "little")
        if len(rest) < end or not 0 < mask < 1 << size or (segments and level <= segments[-1].level):
            return None
        segments.append(Segment(level, topic, mask))
        rest = rest[end:]
    return segments if 0 < len(code) <= 20 else None


def read(codes):
    columns, faults = PksLayout(SIZES, 20).read(codes)
    found = [None if row in faults else [] for row in range(len(codes))]
    for column in columns:
        for row, *segment in zip(*(values.tolist() for values in column), strict=True):
            if row not in faults:
                found[row].append(Segment(*segment))
    return found


@st.composite
def segments(draw):
    levels = sorted(draw(st.sets(st.integers(0, 2))))
    topics = [draw(st.sampled_from(np.flatnonzero(SIZES[level]).tolist())) for level in levels]
    return [Segment(at, t, draw(st.integers(1, 2 ** SIZES[at][t] - 1))) for at, t in zip(levels, topics, strict=True)]


@given(segments(), st.integers(7, 20))
def test_code_carries_the_levels_in_order_as_far_as_the_budget_goes(written, budget):
    code = PksLayout(SIZES, budget).write(written)
    sizes = np.cumsum([2 + (SIZES[level][topic] + 7) // 8 for level, topic, _ in written])
    assert len(code) <= budget
    assert read([code]) == [written[: (sizes <= budget).sum()]]


@given(st.lists(st.tuples(segments(), st.integers(0, 20), st.binary(max_size=2), st.integers(0, 2)), max_size=20))
def test_altered_codes_are_read_or_refused_as_a_slow_reader_would(changes):
    codes = [PksLayout(SIZES, 20).write(written) for written, *_ in changes]
    codes = [code[:at] + new + code[at + cut :] for code, (_, at, new, cut) in zip(codes, changes, strict=True)]
    assert read(codes) == list(map(slowly_read, codes))


def test_code_is_a_topic_number_and_a_plain_bitmask():
    model = toy.model(method="pks")
    keywords = model.keywords("sport/sailing")
    code = model.encode(f"{keywords[0]} {keywords[2]}")
    assert code == bytes([0, model.topics.index("sport/sailing"), 0b101]).ljust(2 + (len(keywords) + 7) // 8, b"\0")
    assert model.explain(code) == (["sport/sailing"], [keywords[0], keywords[2]])


def test_most_keywords_wins_and_a_tie_goes_to_the_earlier_topic():
    model = pks.layered_model()
    texts = ["keel mast flour", "keel flour yeast", "keel flour"]
    assert [model.explain(code).topics[0] for code in model.encode_many(texts)] == [
        "sport/sailing",
        *["home/baking"] * 2,
    ]


def test_text_with_no_keyword_gets_one_byte_that_matches_nothing():
    model = toy.model(method="pks")
    assert model.encode_many(["", "the new report", "qwxz"]) == [b"\0"] * 3
    assert not model.profile(toy.texts("home/baking", 5), strictness="many").matches([b"\0"]).any()


def test_denied_word_has_no_part_in_a_code():
    model = pks.layered_model()
    assert model.encode("keel mast flour", deny=["Keels", "mast"]) == model.encode("flour")


def test_malformed_code_is_refused_with_its_place():
    with pytest.raises(likewire.InputError, match="code 1 is malformed: it names a keyword list"):
        toy.model(method="pks").resolve([b"\0", b"\x00\x63\x01"])


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.revised({"list-0": b"flour"}),
        lambda model: model.revised({"list-0": model.parts["list-0"].replace(b"flour", b"unheard")}),
        lambda model: model.revised({"list-0-2": b"flour\nyeast"}),
        lambda model: model.revised(settings={**model.settings, "sizes": [[99] * 6] * model.levels}),
        lambda model: model.revised(settings={}),
    ],
)
def test_model_whose_lists_do_not_fit_is_refused(change):
    with pytest.raises(likewire.InputError, match="damaged"):
        likewire.Model.from_bytes(change(pks.layered_model()).to_bytes())


def test_budget_with_no_room_for_a_mask_is_refused():
    with pytest.raises(likewire.InputError, match="at least 3 bytes"):
        likewire.train(*toy.corpus(), budget=2, method="pks")


@pytest.mark.parametrize(("name", "language"), [("sib200-zho", "zh"), ("sib200-hun", "hu")])
def test_eleven_bytes_work_in_other_languages(name, language):
    trained = likewire.train(*needs.corpus(name, "train"), 11, language, "pks")
    model = likewire.Model.from_bytes(trained.to_bytes())
    texts, labels = needs.corpus(name, "test")
    codes = model.encode_many(texts)
    assert max(map(len, codes)) <= 11
    assert pks.first_topic_figures(model, codes, labels)[0] > 0.5  # guessing among the 7 topics gets 0.14


@pytest.mark.parametrize(
    ("language", "texts", "unseen"),
    [
        ("ja", ["ロケットが軌道に入った", "パンを窯で焼いた"], "月の軌道"),
        ("th", ["จรวดเข้าสู่วงโคจร", "อบขนมปังในเตา"], "ปล่อยจรวด"),
    ],
)
def test_two_documents_without_spaces_make_a_model(language, texts, unseen):
    model = likewire.train(texts, ["space", "baking"], language=language, method="pks")
    assert model.profile(texts[:1]).matches(model.encode_many([unseen, texts[1]])).tolist() == [True, False]
