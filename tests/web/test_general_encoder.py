"""The JavaScript encoder against the Python one, with the starter model."""

import random

import pytest

import likewire
from likewire.errors import InputError
from likewire.methods.general.keywords import LOOK_BACK, MOST_TOKENS
from support import needs

DEVICE_PARTS = ["appeal", "irregular", "vocabulary"]
SIGNS = "@ :// : / . , < > ann@example.org https://example.org/volcano?a=1 1999 3d 7ups #12 __proto__ constructor"
LETTERS = "café cafe\u0301s NAÏVE ﬁre İzmir ΟΔΟΣ Zorbia Zorbias gas 𝐥𝐚𝐯𝐚 😀 𠀀𠀁 東京 ภาษา ＠ \ud800 \u00ad \u0301"
ODD = [*SIGNS.split(), *LETTERS.split(), "\n", "\u00a0", "\x7f", "x" * 41, "lava-" * (LOOK_BACK // 5)]


def served(folder, model):
    """Lays the model out as a server does."""
    files = {f"{model.id}/lists/{name}": model.parts[name] for name in DEVICE_PARTS}
    for path, content in (files | {f"{name}/manifest": model.manifest for name in ("current", model.id)}).items():
        (folder / "models" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "models" / path).write_bytes(content)
    return str(folder)


@pytest.fixture(params=[20, 11])
def model(request, js, tmp_path):
    starter = likewire.Model.starter(budget=request.param)
    assert js("download", served(tmp_path, starter))[0] == starter.id
    return starter


def assert_alike(js, model, texts, deny=()):
    assert js("encode", texts, list(deny)) == [code.hex() for code in model.encode_many(texts, deny)]
    examples = model.codec.examples(texts, model.vocabulary.denied(deny))
    assert [list(each["keywords"].items()) for each in js("example", texts, list(deny))] == [
        list(each["keywords"].items()) for each in examples
    ]


def test_a_download_takes_a_devices_parts_alone_and_checks_them(js, tmp_path):
    model = likewire.Model.starter()
    folder = served(tmp_path, model)
    lists = [f"models/{model.id}/lists/{name}" for name in DEVICE_PARTS]
    assert js("download", folder, model.id) == [model.id, [f"models/{model.id}/manifest", *lists]]
    (tmp_path / lists[0]).write_bytes(model.parts["appeal"][::-1])
    with pytest.raises(InputError, match="'appeal' does not match its hash"):
        js("download", folder)
    (tmp_path / "models" / model.id / "manifest").write_bytes(likewire.Model.starter(budget=11).manifest)
    with pytest.raises(InputError, match="does not match its id"):
        js("download", folder, model.id)


def test_odd_texts_and_deny_lists_give_the_same_codes_and_examples(js, model):
    rng = random.Random(model.budget)
    endings = ["", "", "", "s", "es", "ies", "ed", "ing", *model.settings["suffixes"][::4]]
    irregular = model.parts["irregular"].decode().split()
    for _ in range(12):
        words = [*rng.sample(model.vocabulary.readable[: model.vocabulary.listed], 12), *rng.sample(irregular, 4)]
        pieces = [*ODD, *(word + rng.choice(endings) for word in words * 6)]
        texts = [
            "".join(piece + rng.choice(["", " ", " ", " "]) for piece in rng.choices(pieces, k=rng.randrange(90)))
            for _ in range(20)
        ]
        assert_alike(js, model, texts)
        assert_alike(js, model, texts, rng.sample(pieces, 12))


def test_counting_stops_at_the_same_token(js, model):
    texts = [
        f"{filler * count} {last}"
        for filler in ("the ", "the" + " " * 17, "the" + "😀" * 30, "the x@y.org ")
        for count in (MOST_TOKENS - 1, MOST_TOKENS)
        for last in ("volcano lava", "lava-ash@example.org volcano")
    ]
    assert_alike(js, model, texts)
    assert [model.explain(model.encode(text)).keywords for text in texts[:4]] == [["volcano"], ["volcano"], [], []]


def test_a_word_is_denied_in_every_form_listed_or_hashed(js, model):
    text = "Volcanoes and a volcano; mice; the Zorbiqs of Zorbiq, all Zorbiqian; lava"
    (code,) = js("encode", [text], ["volcano", "mouse", "zorbiq"])
    assert js("explain", code)["keywords"] == ["lava"]


def test_a_hashed_keyword_is_spelled_as_in_the_text(js, model):
    text = "Zorbiqs, Zorbiq and lava"
    spellings = js("spellings", text)
    assert [spellings.get(word, word) for word in model.explain(model.encode(text)).keywords] == ["zorbiqs", "lava"]


def test_random_bytes_are_read_or_refused_alike(js, model):
    rng = random.Random(1)
    codes = [rng.randbytes(rng.randrange(22)) for _ in range(600)] + [bytes(size) for size in range(22)]
    faults = model.faults(codes)
    assert 0 < len(faults) < len(codes) - 1
    for place, code in enumerate(codes):
        if place in faults:
            with pytest.raises(InputError, match="malformed"):
                js("explain", code.hex())
        else:
            assert js("explain", code.hex()) == model.explain(code)._asdict()


@pytest.mark.server
@pytest.mark.parametrize("corpus", ["20newsgroups", "sib200-eng", "sib200-deu", "sib200-hun", "sib200-zho"])
def test_every_test_document_gets_the_same_code(js, model, corpus):
    texts, _ = needs.corpus(corpus, "test")
    codes = [code.hex() for code in model.encode_many(texts)]
    assert len(set(codes)) > len(texts) // 2
    assert js("encode", texts) == codes
    for some in (texts[start : start + 20] for start in range(0, 300, 20)):
        assert_alike(js, model, some, [word for text in some for word in list(model.example(text)["keywords"])[:2]])
