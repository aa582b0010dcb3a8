"""The JavaScript encoder against the Python one."""

import hashlib
import sys
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import likewire
from likewire import limits
from likewire.errors import InputError
from likewire.messages.batch import Batch, Item
from likewire.model_file import container
from likewire.text.tokens import tokens
from support import needs, toy
from tools import vectors

MODELS = list(vectors.MODELS)
# Where case, composition and deletion meet.
TRICKY = "aZ9 .'ΣσςΑİıßẞǅﬁ™\u00ad\u0301\u0307\u0323\u0345\u200d\ufeff\u1112\u1161\u11ab山ｶﾞำก𝐀𠀀😀\ud800"
unicode = st.text(st.one_of(st.sampled_from(TRICKY), st.characters(max_codepoint=0x33FF), st.characters()))


@cache
def small(name):
    return likewire.Model.load(vectors.FOLDER / f"{name}.model")


def loaded(js, name):
    assert js("load", str(vectors.FOLDER / f"{name}.model")) == small(name).id
    return small(name)


def outcome(work):
    try:
        return work()
    except InputError as error:
        return error.code


@given(st.lists(unicode, min_size=5, max_size=10))
def test_generated_unicode_gives_the_same_tokens(js, texts):
    assert js("tokens", texts) == [tokens(text) for text in texts]


@pytest.mark.parametrize("name", MODELS)
def test_generated_texts_give_the_same_codes_and_examples(js, name):
    model = loaded(js, name)
    words = st.sampled_from(sorted(model.vocabulary.forms))
    pieces = st.one_of(words, words.map(lambda word: f" {word.upper()} "), st.text(TRICKY, max_size=3))

    @given(st.lists(pieces, max_size=60).map("".join), st.lists(pieces, max_size=3))
    def agree(text, deny):
        (code,) = js("encode", [text], deny)
        assert code == model.encode(text, deny).hex()
        assert js("example", [text], deny) == [model.example(text, deny)]
        assert js("exampleOfCode", code) == toy.example_of_code(model, bytes.fromhex(code))

    agree()
    assert [js("keywords", topic) for topic in model.topics] == [model.keywords(topic) for topic in model.topics]


@pytest.mark.parametrize("name", MODELS)
def test_a_code_with_any_bit_flipped_or_cut_short_is_read_or_refused_alike(js, name):
    model = loaded(js, name)
    sound = model.encode(" ".join(model.vocabulary.readable[::7]))
    flipped = [(int.from_bytes(sound) ^ 1 << bit).to_bytes(len(sound)) for bit in range(8 * len(sound))]
    for code in [*flipped, *(sound[:end] for end in range(len(sound))), sound + b"\0", sound * 2]:
        expected = outcome(lambda code=code: model.explain(code)._asdict())
        assert outcome(lambda code=code: js("explain", code.hex())) == expected, code.hex()


words = st.none() | st.text(max_size=30)
versions = st.none() | st.integers(0, (1 << 63) - 1)
items = st.builds(Item, st.text(min_size=1, max_size=9), st.binary(min_size=1, max_size=20), words, versions, words)


@given(st.lists(items, max_size=18))
def test_batches_are_the_same_bytes(js, items):
    sent = [
        {"id": item.id, "code": item.code.hex(), "source": item.source, "title": item.title}
        | ({} if item.version is None else {"version": str(item.version)})
        for item in items
    ]
    assert js("pack", sent, "m") == Batch.of(items, "m").to_bytes().hex()


def test_a_full_batch_with_long_columns_is_the_same_bytes(js):
    fields = {"url": "u" * 70, "preview": "p"}
    items = [Item(str(number), b"\1", **fields) for number in range(limits.BATCH_ITEMS.most)]
    sent = [{"id": item.id, "code": "01", **fields} for item in items]
    assert js("pack", sent, "m") == Batch.of(items, "m").to_bytes().hex()


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"id": ""}, "invalid_item"),
        ({"id": 7}, "invalid_item"),
        ({"title": "\ud800"}, "invalid_item"),
        ({"version": 1.5}, "invalid_item"),
        ({"version": -1}, "invalid_item"),
        ({"title": "é" * 257}, "limit_exceeded"),
        ({"code": "00" * 21}, "limit_exceeded"),
    ],
)
def test_a_bad_item_is_refused_by_its_place(js, fields, code):
    with pytest.raises(InputError, match="item 1") as caught:
        js("pack", [{"id": "a", "code": "00"}, {"id": "b", "code": "00", **fields}], "m")
    assert caught.value.code == code


def test_a_damaged_or_newer_model_is_refused_alike(js, tmp_path):
    model = small("weighted")
    general = small("general")
    whole = model.to_bytes()
    files = {
        "damaged_model": [
            b"",
            b"PK" + whole,
            whole[:-9],
            whole[:500] + b"?" + whole[501:],
            container.pack(model.manifest, {**model.parts, "rarity": model.parts["rarity"][::-1]}),
            model.revised({"vectors": b"short"}).to_bytes(),
            model.revised(settings=model.settings | {"slots": 99}).to_bytes(),
            small("pks").revised({"list-0": b"unheard"}).to_bytes(),
            general.revised({"appeal": general.parts["appeal"][1:]}).to_bytes(),
            general.revised({"vocabulary": general.parts["vocabulary"].replace(b"lava", b"ash")}).to_bytes(),
            general.revised(budget=3).to_bytes(),
            *(
                general.revised(settings=general.settings | {name: [[]]}).to_bytes()
                for name in general.settings.keys() - {"hashed_weight"}
            ),
        ],
        "newer_format": [whole[:8] + b"\2\0" + whole[10:]],
    }
    for code, contents in files.items():
        for content in contents:
            (path := tmp_path / "model").write_bytes(content)
            assert outcome(lambda path=path: js("load", str(path))) == code
            assert outcome(lambda path=path: likewire.Model.load(path)) == code


def test_sha256_is_right_at_every_length_of_padding(js):
    for data in (bytes(range(size)) for size in range(130)):
        assert js("sha256", data.hex()) == hashlib.sha256(data).hexdigest()


def test_the_limits_are_the_librarys(js):
    copied = js("limits")
    assert copied
    assert copied == {name: getattr(limits, name)._asdict() for name in copied}


@pytest.mark.server
def test_millions_of_characters_with_no_space_are_one_run(js):
    assert js("runLengths", "山" * 10_000_000 + "ab") == [10_000_000, 2]


@pytest.mark.server
def test_every_code_point_gives_the_same_tokens(js):
    """Doubled, after a sigma, and between a letter and marks that its combining class could part."""
    points = [chr(point) for point in range(sys.maxunicode + 1)]
    for start in range(0, len(points), 0x8000):
        form = "{0}{0} aΣ{0}b ae{0}\u0323\u0302 " if start < 0x20000 else "ab{0}"
        pieces = [form.format(point) for point in points[start : start + 0x8000]]
        texts = ["".join(pieces[first : first + 64]) for first in range(0, len(pieces), 64)]
        differing = [text for text, found in zip(texts, js("tokens", texts), strict=True) if found != tokens(text)]
        assert differing == []


@pytest.mark.server
@pytest.mark.parametrize("method", ["weighted", "pks"])
@pytest.mark.parametrize(
    ("corpus", "language"),
    [("20newsgroups", "en"), ("sib200-eng", "en"), ("sib200-deu", "de"), ("sib200-hun", "hu"), ("sib200-zho", "zh")],
)
def test_every_test_document_gets_the_same_code(js, tmp_path, corpus, language, method):
    training, labels = needs.corpus(corpus, "train")
    texts, _ = needs.corpus(corpus, "test")
    step = max(1, len(training) // 2500)
    model = likewire.train(training[::step], labels[::step], language=language, method=method)
    model.save(tmp_path / "model")
    assert js("load", str(tmp_path / "model")) == model.id
    codes = [code.hex() for code in model.encode_many(texts)]
    assert len(set(codes)) > 20
    assert js("encode", texts) == codes
    assert js("example", texts[::20]) == [model.example(text) for text in texts[::20]]
