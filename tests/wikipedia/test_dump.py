import bz2
import gzip
import lzma
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire.errors import InputError
from likewire.wikipedia.dump import read_dump
from likewire.wikipedia.facts import Fact, Kind
from support import needs
from support.encyclopedia import dump, page

titles = st.from_regex(r"[B-GÉŽ][a-zé0-9&']{1,8}( [a-z]{1,5}){0,2}", fullmatch=True)


@pytest.fixture(scope="module")
def facts_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("dump") / "dump"

    def read(data):
        path.write_bytes(data)
        return list(read_dump(path))

    return read


@given(st.dictionaries(titles, st.lists(titles, unique=True, max_size=3), max_size=4))
def test_every_article_link_and_category_is_read_back(facts_of, articles):
    pages, expected = [], []
    for title, others in articles.items():
        pages.append(
            page(title, "".join(f"[[{each.replace(' ', '_')}#Part|x]] [[category: {each}]]" for each in others))
        )
        expected.append(Fact(Kind.ARTICLE, title))
        expected += [Fact(kind, title, each) for each in others for kind in (Kind.LINK, Kind.CATEGORY)]
    assert facts_of(dump(*pages)) == expected


@given(
    st.integers(0, 300), st.integers(0, 9), st.binary(max_size=6), st.sampled_from([bytes, gzip.compress, bz2.compress])
)
def test_a_damaged_dump_raises_only_input_errors(facts_of, place, lost, junk, pack):
    data = pack(dump(page("Moon", "[[Earth]]")))
    with suppress(InputError):
        assert all(fact.title for fact in facts_of(data[:place] + junk + data[place + lost :]))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_a_dump_is_read_however_packed_and_refused_when_cut_short(facts_of, pack):
    data = pack(dump(page("Moon")))
    assert facts_of(data) == [Fact(Kind.ARTICLE, "Moon")]
    with pytest.raises(InputError, match=r"cut short|not a whole"):
        facts_of(data[:-12])


def test_only_what_readers_see_of_articles_counts(facts_of):
    text = "<!-- [[Sun]] --><nowiki>[[Mars]]</nowiki> [[:Category:Stars]] [[Talk:Moon]] [[Image:m.png|the [[earth]]]]"
    assert facts_of(
        dump(
            page("Moon", text + "[[Category:Moon stubs]] [[Kategorie:AC/DC]]"),
            page("Mercury", "[[Planet]] {{Disambiguation}}"),
            page("Talk:Moon", "[[Earth]]", namespace=1),
            page("Luna", "#REDIRECT [[Moon]]", redirect="Moon"),
            page("Kategorie:Chores", "__HIDDENCAT__", namespace=14),
            category="Kategorie",
        )
    ) == [
        Fact(Kind.ARTICLE, "Moon"),
        Fact(Kind.LINK, "Moon", "Earth"),
        Fact(Kind.CATEGORY, "Moon", "AC-DC"),
        Fact(Kind.REDIRECT, "Luna", "Moon"),
        Fact(Kind.HIDDEN, "Chores"),
    ]


@pytest.mark.parametrize("data", [b"<html/>", b'<!DOCTYPE m [<!ENTITY a "b">]><mediawiki>&a;</mediawiki>', b""])
def test_other_xml_is_refused(facts_of, data):
    with pytest.raises(InputError, match="dump"):
        facts_of(data)


def test_pages_once_read_are_let_go(tmp_path):
    path = tmp_path / "dump.xml"
    path.write_bytes(dump(*(page(f"Page {number}", "word " * 800) for number in range(1000))))
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_dump(path)) == 1000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()


def test_a_real_dump_gives_titles_redirects_categories_and_links():
    facts = read_dump(needs.data("wikipedia", "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"))
    assert {
        Fact(Kind.REDIRECT, "AccessibleComputing", "Computer accessibility"),
        Fact(Kind.CATEGORY, "Anarchism", "Political ideologies"),
        Fact(Kind.LINK, "Anarchism", "Political philosophy"),
    } <= {fact for fact, _ in zip(facts, range(2000), strict=False)}


@pytest.mark.parametrize("name", ["aawiki-20260101-categorylinks.sql.gz", "enwiki-2013-page-truncated.sql"])
def test_an_sql_dump_is_refused_with_what_to_use_instead(name):
    with pytest.raises(InputError, match="Use the XML dump"):
        list(read_dump(needs.data("wikipedia", name)))
