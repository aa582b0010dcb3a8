"""What the specification promises a microcontroller: a table in 560 KB that is searched in place, and little state."""

import random
from bisect import bisect_right

import likewire
from likewire.methods.general.keywords import LOOK_BACK, MOST_TOKENS, counted_tokens
from likewire.text.tokens import tokens

MOST_BYTES = 560_000
SPAN_FIRSTS = (0, 1024, 2048, 4096, 8192, 16_384, 32_768, 65_536)
APPEALS = 16
BLOCK_WORDS = 64
# The table begins with the appeals, the count of blocks, and a row for each block: the place of its first bit, and how
# many words of each span come before it.
ROWS_START = APPEALS + 2
ROW_BYTES = 3 + 2 * len(SPAN_FIRSTS)
END = 0
ESCAPE = 31  # the letters a to z are 1 to 26


def letter_bits(byte):
    return f"{byte - 96:05b}" if 97 <= byte <= 122 else f"{ESCAPE:05b}{byte:08b}"


def packed(words, appeal):
    """Each word is its span, its appeal, how many bytes it shares with the word before, and the rest of it."""
    appeals = sorted(set(appeal))
    assert len(appeals) <= APPEALS
    rows = []
    entries = []
    counts = [0] * len(SPAN_FIRSTS)
    place = 0
    for rank, (word, number) in enumerate(sorted((word, number) for number, word in enumerate(words))):
        if rank % BLOCK_WORDS == 0:
            rows.append(place.to_bytes(3) + b"".join(count.to_bytes(2) for count in counts))
            previous = b""
        span = bisect_right(SPAN_FIRSTS, number) - 1
        shared = max(size for size in range(16) if previous.startswith(word[:size]) and size <= len(word))
        rest = "".join(map(letter_bits, word[shared:]))
        entries.append(f"{span:03b}{appeals.index(appeal[number]):04b}{shared:04b}{rest}{END:05b}")
        place += len(entries[-1])
        counts[span] += 1
        previous = word
    size = place // 8 + 3  # so that a reader finds zeros past the end
    body = int("".join(entries).ljust(8 * size, "0"), 2).to_bytes(size)
    return bytes(appeals).ljust(APPEALS) + len(rows).to_bytes(2) + b"".join(rows) + body


def block_entries(table, block):
    """Each word of a block, with its number and appeal. All the state is one word, one place and eight counts."""
    row = table[ROWS_START + ROW_BYTES * block :][:ROW_BYTES]
    place = 8 * (ROWS_START + ROW_BYTES * int.from_bytes(table[APPEALS:ROWS_START])) + int.from_bytes(row[:3])
    counts = [int.from_bytes(row[start : start + 2]) for start in range(3, ROW_BYTES, 2)]

    def take(bits):
        nonlocal place
        window = int.from_bytes(table[place // 8 : place // 8 + 2])
        value = window >> 16 - place % 8 - bits & (1 << bits) - 1
        place += bits
        return value

    word = bytearray()
    for _ in range(BLOCK_WORDS):
        span = take(3)
        appeal = table[take(4)]
        del word[take(4) :]
        while (letter := take(5)) != END:
            word.append(take(8) if letter == ESCAPE else 96 + letter)
        if not word:
            return
        yield bytes(word), SPAN_FIRSTS[span] + counts[span], appeal
        counts[span] += 1


def look_up(table, token):
    blocks = range(int.from_bytes(table[APPEALS:ROWS_START]))
    block = bisect_right(blocks, token, lo=1, key=lambda block: next(block_entries(table, block))[0]) - 1
    return next(((number, appeal) for word, number, appeal in block_entries(table, block) if word == token), None)


def test_the_starters_table_fits_560_kb_and_is_searched_in_place():
    model = likewire.Model.starter()
    words = model.parts["vocabulary"].split(b"\n")
    table = memoryview(packed(words, model.parts["appeal"]))
    irregular = [line.split()[0] for line in model.parts["irregular"].split(b"\n")]
    assert irregular == sorted(set(irregular)), "it is searched as it is, by bisection"
    assert len(table) + len(model.parts["irregular"]) <= MOST_BYTES

    vocabulary = model.vocabulary
    expected = {word.encode(): (number, vocabulary.appeal[number]) for word, number in vocabulary.forms.items()}
    blocks = range(-(-len(words) // BLOCK_WORDS))
    assert {word: tuple(rest) for block in blocks for word, *rest in block_entries(table, block)} == expected
    sought = [*random.Random(1).sample(words, 300), min(words), max(words), max(words, key=len)]
    for token in [*sought, *(word + b"q" for word in sought), b"0", b"\xff"]:
        assert look_up(table, token) == expected.get(token)


def without_addresses(characters):
    """Reads one character at a time, and holds back no more than an address's start and its `://`."""
    held = ""
    inside = False
    for character in characters:
        if not "!" <= character <= "~":
            yield held + character
            held = ""
            inside = False
        elif not inside:
            held += character
            if held.endswith(("@", "://")):
                yield held[: -1 if character == "@" else -3][:-LOOK_BACK] + " "
                held = ""
                inside = True
            elif len(held) == LOOK_BACK + 3:
                yield held[0]
                held = held[1:]
    yield held


def test_addresses_are_found_with_a_bounded_look_ahead():
    rng = random.Random(1)
    pieces = ["lava", "ash", "-", ":", "/", "://", "@", " ", "é", "a1.b2." * 10, "x" * 30]
    for size in [*range(300), 30 * MOST_TOKENS]:
        text = "".join(rng.choices(pieces, k=size))
        assert tokens("".join(without_addresses(text)))[:MOST_TOKENS] == counted_tokens(text)
