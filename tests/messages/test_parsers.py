import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire import InputError
from likewire.messages.backup import BackupWriter, read_backup
from likewire.messages.batch import Batch, Item
from likewire.messages.control import Token
from likewire.messages.cursor import Cursor
from likewire.messages.identity import document_keys
from likewire.messages.packing import column_bytes, join_columns, pack, pack_column, unpack, unpack_column
from likewire.messages.records import Staged, Submission

words = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8)
items = st.builds(
    Item, words, st.binary(min_size=1, max_size=20), st.none() | words, st.none() | st.integers(0, 2**63 - 1),
    st.none() | words, st.none() | words, st.none() | words,
)  # fmt: skip
cursors = st.builds(
    Cursor, st.binary(min_size=8, max_size=8), st.lists(st.integers(0, 2**63 - 1), min_size=1).map(tuple)
)


def damaged(data, draw):
    place = draw(st.integers(0, len(data) - 1))
    return (
        data[:place]
        + draw(st.binary(max_size=2).filter(lambda new: new != data[place : place + 1]))
        + data[place + 1 :]
    )


@given(st.lists(st.binary(max_size=5), max_size=8) | st.lists(st.binary(min_size=3, max_size=3), max_size=8))
def test_a_column_makes_the_round_trip(values):
    assert unpack_column(pack_column(values)) == values


@given(st.lists(st.lists(st.binary(max_size=2), max_size=3), max_size=4))
def test_joined_columns_are_the_column_of_all_their_items(parts):
    values = [value for part in parts for value in part]
    joined = join_columns(list(map(pack_column, parts)))
    assert joined == pack_column(values)
    assert column_bytes(joined) == len(b"".join(values))


@given(st.binary(max_size=12))
def test_any_bytes_are_a_column_or_refused(data):
    with suppress(InputError):
        assert len(unpack_column(data)) == int.from_bytes(data[:2], "little")


@given(st.lists(items, max_size=5))
def test_a_batch_makes_the_round_trip(given_items):
    batch = Batch.from_bytes(Batch.of(given_items, "m").to_bytes())
    batch.check()
    assert batch.items() == given_items


@given(st.lists(items, min_size=1, max_size=3), st.data())
def test_a_damaged_submission_is_refused_or_wholly_readable(given_items, data):
    whole = Submission.of(given_items, "m", kind="codes", space="s", publisher="p").to_bytes()
    try:
        submission = Submission.from_bytes(damaged(whole, data.draw))
        submission.check()
    except InputError:
        return
    assert len(submission.items()) == len(submission)


def test_an_error_never_repeats_the_text():
    with pytest.raises(InputError) as refusal:
        Submission.from_bytes(pack({"kind": "texts", "texts": "my secret", "ids": b""}))
    assert "secret" not in str(refusal.value)


def test_a_record_of_a_later_format_is_refused():
    with pytest.raises(InputError, match=r"format 3.*upgrade"):
        Staged.from_bytes(pack({"v": 3, "origin": 0, "at": 0}))


def test_a_small_body_cannot_announce_a_huge_array():
    with pytest.raises(InputError, match="msgpack"):
        unpack(b"\xdd\x00\xff\xff\xff")


@given(cursors)
def test_a_cursor_makes_the_round_trip(cursor):
    assert Cursor.parse(str(cursor)) == cursor


@given(cursors, st.data())
def test_each_cursor_has_one_spelling(cursor, data):
    text = damaged(str(cursor).encode(), data.draw).decode("latin-1")
    with suppress(InputError):
        assert Cursor.parse(text) != cursor


def test_source_and_id_cannot_be_confused():
    assert len(set(document_keys("s", "p", [b"a", b"", b"ab"], [b"b", b"ab", b""]))) == 3


@given(st.data())
def test_any_damage_to_a_backup_is_found(data):
    writer = BackupWriter()
    token = Token(id="1", sha256=b"x", principal="p", roles=["publisher"], space="s", created_at=0)
    whole = writer.start() + writer.add(token) + writer.end()
    assert list(read_backup(io.BytesIO(whole))) == [("tokens", token.to_bytes())]
    for broken in (damaged(whole, data.draw), whole[: data.draw(st.integers(0, len(whole) - 1))]):
        with pytest.raises(InputError):
            list(read_backup(io.BytesIO(broken)))
