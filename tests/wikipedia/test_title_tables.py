import csv
import gzip
import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire.errors import InputError
from likewire.wikipedia.facts import FactKind
from likewire.wikipedia.tables import read_table

names = st.from_regex(r"[B-GÉ][a-z0-9&'\",;]{1,8}( [a-z]{1,5})?", fullmatch=True)


@pytest.fixture(scope="module")
def pairs_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "table"

    def read(data, kind=FactKind.CATEGORY):
        path.write_bytes(data)
        return [(fact.title, fact.other) for fact in read_table(path, kind) if fact.kind is kind]

    return read


@given(st.lists(st.tuples(names, names), min_size=1, max_size=5), st.sampled_from("\t,;"), st.booleans())
def test_what_a_spreadsheet_writes_is_read_back(pairs_of, pairs, separator, packed):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([("Title", "Category"), *pairs])
    data = table.getvalue().encode("utf-8-sig")
    assert pairs_of(gzip.compress(data) if packed else data) == pairs


@given(st.binary(max_size=40) | st.text('ab,;\t"\r\n#%\0', max_size=40).map(str.encode))
def test_any_bytes_give_pairs_or_an_input_error(pairs_of, data):
    with suppress(InputError):
        assert all(map(all, pairs_of(data)))


@pytest.mark.parametrize(
    "data",
    [
        b"# a comment\n\n%C3%89mile_Zola\tsubject.People.Writers\nParis,_Texas\tsubject.Places\n",
        'My table\n\nLevel;CATEGORY;Article\n1;People/Writers;Émile Zola\n;;\n2;Places;"Paris, Texas"'.encode("utf-16"),
        'Émile Zola, People/Writers,\r\n"Paris, Texas", Category:Places,\r\n'.encode(),
    ],
)
def test_tables_saved_in_other_ways_give_the_same_pairs(pairs_of, data):
    assert pairs_of(data) == [("Émile Zola", "People/Writers"), ("Paris, Texas", "Places")]


def test_link_and_redirect_tables_find_their_columns_by_name(pairs_of):
    assert pairs_of(b"target,source\nEarth,Moon\n", FactKind.LINK) == [("Moon", "Earth")]
    assert pairs_of(b"redirect,title\nLuna,Moon\n", FactKind.REDIRECT) == [("Luna", "Moon")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Moon,1,Space\n", "Add a header"),
        (b"title,category\nParis, Texas,Places\n", "Put quotes around"),
        (b'Sun,Space\n"Moon\nrock",Space\n', "leaves a quote open"),
        (b"Moon\nEarth\n", "no row of two columns"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(pairs_of, data, cause):
    with pytest.raises(InputError, match=cause):
        pairs_of(data)
