"""The encoder in C gives Python's codes or refuses: under ASan and UBSan, and on an emulated Cortex-M4."""

import json
import random
import re
import shutil
import subprocess
import sys
import unicodedata
from functools import cache

import pytest

import likewire
from likewire.export.table import c_header, flat_table
from likewire_services.mqtt.bindings import Bindings
from support import needs, toy
from support.samples import Sample, generations
from tools.reference import ROOT

pytestmark = pytest.mark.server

SOURCE = ROOT / "shared/c"
HERE = ROOT / "tests/c"
VECTORS = ROOT / "docs/vectors"
VECTOR_MODELS = ["general.model", "general-short.model", "pks.model", "pks-short.model", "pks-several.model"]
ENGLISH = [
    "20newsgroups", "agnews", "banking77", "bbc", "debian", "huffpost", "ohsumed", "reuters21578", "sib200-eng",
    "stackoverflow-titles", "wikipedia-schools",
]  # fmt: skip
OTHERS = [f"sib200-{language}" for language in ("arb", "deu", "hin", "hun", "jpn", "rus", "spa", "tha", "zho")]
WARNINGS = [*re.search("WARNINGS = (.*)", (SOURCE / "Makefile").read_text())[1].split(), "-Werror"]
SANITISED = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
CORTEX_M4 = ["-Os", "-mcpu=cortex-m4", "-mthumb"]
MARKS = [one for one in map(chr, range(0x3100)) if unicodedata.category(one).startswith("M")]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


@cache
def model_of(name):
    if name == "starter":
        return likewire.Model.starter()
    if name == "newsgroups":
        return likewire.train(*needs.corpus("20newsgroups", "train"), method="pks")
    return likewire.Model.load(VECTORS / name)


table_of = cache(flat_table)


def vectors(name):
    rows = map(json.loads, (VECTORS / "codes.jsonl").read_text("utf-8").split("\n")[:-1])
    chosen = [row for row in rows if row["model"] == name and not row["deny"]]
    return [row["text"] for row in chosen], [row["code"] for row in chosen]


def lines(texts):
    return "".join(text.replace("\n", " ") + "\n" for text in texts).encode(errors="surrogatepass")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("c") / "c"
    shutil.copytree(SOURCE, folder, ignore=shutil.ignore_patterns("likewire-encode"))
    run(needs.program("make"), "-C", folder, f"CFLAGS=-Werror {' '.join(SANITISED)}")
    return folder / "likewire-encode"


@pytest.fixture
def encode(program, tmp_path):
    def encode(table, given):
        (tmp_path / "table").write_bytes(table)
        return subprocess.run([program, tmp_path / "table"], input=given, capture_output=True, timeout=120)

    return encode


@pytest.fixture
def accepted(encode):
    """The share of texts that it accepts, once each of those is seen to have Python's code."""

    def accepted(model, texts):
        done = encode(table_of(model), lines(texts))
        codes = done.stdout.decode().splitlines()
        assert len(done.stderr.splitlines()) == codes.count(""), done.stderr[-2000:]
        assert done.returncode == int("" in codes)
        pairs = zip(texts, codes, model.encode_many(texts), strict=True)
        assert [ascii(text) for text, code, expected in pairs if code not in ("", expected.hex())][:5] == []
        return 1 - codes.count("") / len(texts)

    return accepted


@pytest.mark.parametrize("corpus", ENGLISH + OTHERS)
@pytest.mark.parametrize("name", ["starter", "newsgroups"])
def test_it_accepts_a_corpus_and_agrees_with_python(accepted, name, corpus):
    share = accepted(model_of(name), needs.corpus(corpus, "test")[0])
    print(f"{name} accepts {share:.2%} of {corpus}")
    assert share >= 0.95 or (name == "newsgroups" and corpus in OTHERS)


@pytest.mark.parametrize(("topics", "budget"), [(2, 20), (3, 11), (4, 20)])
def test_codes_of_several_topics_agree_with_python(accepted, topics, budget):
    model = toy.model(method="pks", budget=budget, topics_per_code=topics)
    rng = random.Random(1)
    words = model.vocabulary.readable
    assert table_of(model)[8] == 2
    assert accepted(model, [" ".join(rng.sample(words, size % 30)) for size in range(1000)]) == 1


def test_every_character_is_encoded_as_in_python_or_refused(accepted):
    points = [*range(0xD800), *range(0xE000, 0x10000), *range(0x1D400, 0x1D800), *range(0x2F800, 0x2FA20)]
    points += range(0x10000, 0x110000, 997)
    assert accepted(model_of("general.model"), [f"ab{one}cd {one}{one}{one}" for one in map(chr, points)]) > 0.97


@pytest.mark.parametrize("name", ["starter", "newsgroups"])
def test_latin_letters_with_their_accents_and_common_punctuation_are_accepted(accepted, name):
    letters = [*map(chr, [*range(0xA0, 0x180), *range(0x1EA0, 0x1EFA), *range(0x2010, 0x2027)]), *"șțơư€™ﬁ"]
    texts = [f"hock{one}y caf{one} {one}" for one in letters]
    assert accepted(model_of(name), texts) == 1
    single = [text for text in texts if len(unicodedata.normalize("NFD", text[-1])) == 2]
    assert accepted(model_of(name), [unicodedata.normalize("NFD", text) for text in single]) == 1


@pytest.mark.parametrize("name", ["general.model", "pks.model", "newsgroups"])
def test_marks_and_other_spellings_never_change_a_code_unreported(accepted, name):
    model = model_of(name)
    rng = random.Random(1)
    keywords = [word for topic in model.topics for word in model.keywords(topic)]
    composed = [one for one in map(chr, range(0xA0, 0x3100)) if unicodedata.decomposition(one)]

    def spelling():
        word = rng.choice(keywords) if keywords else "".join(rng.choices([*composed, *"aeoΣσ"], k=3))
        word = unicodedata.normalize(rng.choice(["NFC", "NFD"]), rng.choice([word, word.upper()]))
        place = rng.randint(0, len(word))
        extra = rng.choices(rng.choice([MARKS, MARKS[:50], composed]), k=rng.choice([0, 1, 1, 2]))
        return word[:place] + "".join(extra) + word[place:]

    assert accepted(model, [f"{spelling()} {spelling()}" for _ in range(15_000)]) > 0.2


def hard_texts():
    """Addresses, runs that are too long, 2,000 distinct words, and a text that goes on after its last token."""
    rng = random.Random(1)
    pieces = ["lava", "Ashes", "-", ":", "/", "://", "@", " ", " ", "é", "a1.b2." * 10, "x" * 19, "é" * 20, "山川"]
    texts = ["".join(rng.choices(pieces, k=size)) for size in [*range(200), 20_000]]
    words = model_of("starter").vocabulary.readable[:120_000]
    return texts + [" ".join(rng.sample(words, size)) + " volcano" * 300 for size in (1999, 2000, 2500)]


@pytest.mark.parametrize("budget", [4, 11, 19, 20])
def test_look_back_and_bounded_state_agree_with_python_at_any_budget(accepted, budget):
    assert accepted(likewire.Model.starter(budget=budget), hard_texts()) == 1


def test_a_line_with_no_code_is_reported_and_keeps_its_place(encode):
    model = model_of("general.model")
    malformed = [b"\xc3", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"a\x80"]
    done = encode(table_of(model), b"\n".join([*malformed, "x\u1161".encode(), b"", b"lava\0ash\r"]))
    assert done.stdout.decode().splitlines() == [""] * 6 + ["00", model.encode("lava ash").hex()]
    assert done.stderr.count(b"not UTF-8") == 5
    assert b"line 6: the character U+1161" in done.stderr
    assert done.returncode == 1


def test_the_stored_tables_give_the_same_codes(encode):
    tables = [(sample, path) for sample in map(Sample, generations()) for path in sample.folder.glob("*.table")]
    assert tables
    for sample, path in tables:
        documents = [each for each in sample.expected["models"][path.stem]["documents"] if each["text"].isascii()]
        done = encode(path.read_bytes(), lines(each["text"] for each in documents))
        assert done.stdout.decode().splitlines() == [each["code"] for each in documents]


def test_a_damaged_or_newer_table_is_refused(encode):
    table = table_of(model_of("pks.model"))
    for wrong in (b"", table[:-1], table + b"\0", table[:200] + bytes([table[200] ^ 1]) + table[201:]):
        done = encode(wrong, b"lava\n")
        assert (done.returncode, done.stdout) == (2, b"")
        assert b"damaged" in done.stderr
    assert b"newer" in encode(table[:8] + b"\3" + table[9:], b"").stderr


def test_the_command_writes_the_table_and_the_example_compiles_with_its_header(tmp_path):
    export = [sys.executable, "-m", "likewire_services", "model", "export", "--c"]
    run(*export, "--flat", "--budget", "11", "-o", tmp_path / "table")
    assert (tmp_path / "table").read_bytes() == table_of(likewire.Model.starter(budget=11))
    run(*export, "--model", VECTORS / "pks.model", "-o", tmp_path / "likewire_model.h")
    sketch = SOURCE / "example/example.ino"
    assert len(sketch.read_text().splitlines()) < 60
    folders = [f"-I{folder}" for folder in (SOURCE, HERE / "arduino", tmp_path)]
    compiler = needs.program("arm-none-eabi-g++")
    run(compiler, *CORTEX_M4, "-Wall", "-Wextra", "-Werror", *folders, "-xc++", "-c", sketch, "-o", tmp_path / "o")


def test_the_tokeniser_and_the_loader_withstand_fuzzing(tmp_path):
    run(needs.program("cc"), *WARNINGS, *SANITISED, f"-I{SOURCE}", HERE / "fuzz.c", "-o", tmp_path / "fuzz")
    for name in ("general.model", "pks.model"):
        (tmp_path / "table").write_bytes(table_of(model_of(name)))
        (tmp_path / "text").write_bytes(lines([*vectors(name)[0], *hard_texts()[:100], "e".join(MARKS[:200])]))
        assert int(run(tmp_path / "fuzz", tmp_path / "table", tmp_path / "text", "1500")) > 500, "most should open"


def test_the_bridge_reads_the_frames(tmp_path):
    sources = [HERE / "frame.c", SOURCE / "likewire.c"]
    run(needs.program("cc"), *WARNINGS, "-fsanitize=address", f"-I{SOURCE}", *sources, "-o", tmp_path / "frame")
    bindings = Bindings.parse([f"codes={'a' * 32}"])
    sizes = [1, 3, 11, 11, 1, 1, 9, 11, 10, 11, 2]
    for room, frames in [(11, 11), (20, 11), (21, 6), (51, 2), (242, 1)]:
        payloads = list(map(bytes.fromhex, run(tmp_path / "frame", *map(str, [room, *sizes])).split()))
        assert len(payloads) == frames
        assert max(map(len, payloads)) <= room
        codes = [code for payload in payloads for code in bindings.frame("codes", payload).codes]
        assert codes == [bytes([number]) * size for number, size in enumerate(sizes)]


def on_cortex_m4(model, texts, folder):
    """The codes, and the bytes of flash and of RAM that the whole firmware takes."""
    (folder / "likewire_model.h").write_text(c_header(table_of(model)))
    (folder / "documents").write_bytes(lines(texts) + b"\xff")
    run(
        needs.program("arm-none-eabi-gcc"), *CORTEX_M4, *WARNINGS, *(["-DLIKEWIRE_PKS_ONLY"] if model.trained else []),
        "-ffunction-sections", "-Wl,--gc-sections", "-nostartfiles", "--specs=nano.specs", "-T", HERE / "firmware.ld",
        f"-I{SOURCE}", "-I.", HERE / "firmware.c", SOURCE / "likewire.c", "-o", "firmware", cwd=folder,
    )  # fmt: skip
    *codes, stack = run(
        needs.program("qemu-system-arm"), "-M", "mps2-an386", "-display", "none", "-nic", "none",
        "-chardev", "stdio,id=out", "-semihosting-config", "enable=on,chardev=out", "-kernel", "firmware",
        "-device", "loader,file=documents,addr=0x100000,force-raw=on", cwd=folder, stdin=subprocess.DEVNULL,
    ).splitlines()  # fmt: skip
    text, data, zeroed = map(int, run("arm-none-eabi-size", folder / "firmware").splitlines()[1].split()[:3])
    return codes, text + data, data + zeroed + int.from_bytes(bytes.fromhex(stack), "little")


@pytest.mark.parametrize("name", VECTOR_MODELS)
def test_a_cortex_m4_gives_the_test_vectors(name, tmp_path):
    texts, expected = vectors(name)
    assert on_cortex_m4(model_of(name), texts, tmp_path)[0] == expected


@pytest.mark.parametrize(("name", "most_flash"), [("starter", 600_000), ("newsgroups", 16_384)])
def test_a_cortex_m4_has_room_for_it(name, most_flash, tmp_path):
    model = model_of(name)
    texts = hard_texts() + needs.corpus("20newsgroups", "test")[0][::200]
    codes, flash, ram = on_cortex_m4(model, texts, tmp_path)
    print(f"{name}: {flash:,} bytes of flash, {len(table_of(model)):,} of them the table; {ram:,} of RAM")
    assert codes == [code.hex() for code in model.encode_many(texts)]
    assert flash <= most_flash
    assert ram <= 16_000


def test_it_needs_no_library_but_string_h(tmp_path):
    run(needs.program("arm-none-eabi-gcc"), *CORTEX_M4, *WARNINGS, "-c", SOURCE / "likewire.c", "-o", tmp_path / "o")
    needed = run("arm-none-eabi-nm", "--undefined-only", "--format=just-symbols", tmp_path / "o").split()
    assert set(needed) <= {"memchr", "memcmp", "memcpy", "memmove", "memset"}
