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
from likewire.wikipedia.facts import Fact, FactKind
from likewire.wikipedia.index import WikipediaIndex
from likewire_services.app.cli.corpora import wikipedia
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
    pages = []
    expected = []
    for title, others in articles.items():
        pages.append(
            page(title, "".join(f"[[{each.replace(' ', '_')}#Part|x]] [[category: {each}]]" for each in others))
        )
        expected.append(Fact(FactKind.ARTICLE, title))
        expected += [Fact(kind, title, each) for each in others for kind in (FactKind.LINK, FactKind.CATEGORY)]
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
    assert facts_of(data) == [Fact(FactKind.ARTICLE, "Moon")]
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
        Fact(FactKind.ARTICLE, "Moon"),
        Fact(FactKind.LINK, "Moon", "Earth"),
        Fact(FactKind.CATEGORY, "Moon", "AC-DC"),
        Fact(FactKind.REDIRECT, "Luna", "Moon"),
        Fact(FactKind.HIDDEN, "Chores"),
    ]


def built(folder, *parts):
    paths = [folder / f"part-{number}.xml" for number in range(len(parts))]
    for path, part in zip(paths, parts, strict=True):
        path.write_bytes(part)
    wikipedia.app(["build", *map(str, paths), "-o", str(folder / "index")], standalone_mode=False)
    return WikipediaIndex(folder / "index")


def test_any_language_is_read_by_its_header_and_its_own_templates(tmp_path):
    header = {"category": "Luokka", "language": "fi", "more": [(4, "Hanke"), (8, "Järjestelmäviesti"), (10, "Malline")]}
    categories = "[[Luokka:Kuut]] [[Luokka:Korjattavat]] [[Luokka:Hanke:Työt]] [[Luokka:All Stars]]"
    articles = dump(
        page("Kuu", "{{Ohje}} {{Piiloluokka}} [[Merkurius]] " + categories),
        page("Merkurius", "{{ täsmennyssivu\n|a=b}} [[Kuu]]"),
        page("Mars", "{{Malline:Täsm}}"),
        page("Venus", "{{Sukunimi}}"),
        page("Luokka:Korjattavat", "{{piiloluokka}}", namespace=14),
        page("Luokka:Kuut", "{{Ohje}}", namespace=14),
        **header,
    )
    templates = dump(
        page("Malline:Täsm", namespace=10, redirect="Malline:Täsmennyssivu"),
        page("Malline:Täsmennyssivu", "<includeonly>__DISAMBIG__</includeonly>", namespace=10),
        page("Malline:Piiloluokka", "__HIDDENCAT__", namespace=10),
        page("Malline:Ohje", "<noinclude>__DISAMBIG__ __HIDDENCAT__</noinclude>", namespace=10),
        page("Järjestelmäviesti:Disambiguationspage", "* [[Malline:Sukunimi]] [[Ohje]]", namespace=8),
        **header,
    )
    with built(tmp_path, articles, templates) as index:
        assert (index.language, index.counts()["articles"]) == ("fi", 1)
        [moon] = index.articles_named(["Kuu"])
        assert sorted(index.article(moon).categories) == ["All Stars", "Kuut"]


def test_a_german_dump_loses_what_an_english_one_does(facts_of):
    assert facts_of(
        dump(
            page("Kepler", "[[Kategorie:Astronom]] [[Kategorie:Geboren 1571]] [[Kategorie:Mann]] [[Datei:K.png]]"),
            page("Merkur", "{{Begriffsklärung}}"),
            page("Mond (Begriffsklärung)"),
            page("Kategorie:Pflege", "__VERSTECKTE_KATEGORIE__", namespace=14),
            category="Kategorie",
            language="de",
            more=[(6, "Datei")],
        )
    ) == [
        Fact(FactKind.ARTICLE, "Kepler"),
        Fact(FactKind.CATEGORY, "Kepler", "Astronom"),
        Fact(FactKind.HIDDEN, "Pflege"),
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
        Fact(FactKind.REDIRECT, "AccessibleComputing", "Computer accessibility"),
        Fact(FactKind.CATEGORY, "Anarchism", "Political ideologies"),
        Fact(FactKind.LINK, "Anarchism", "Political philosophy"),
    } <= {fact for fact, _ in zip(facts, range(2000), strict=False)}


@pytest.mark.parametrize("name", ["aawiki-20260101-categorylinks.sql.gz", "enwiki-2013-page-truncated.sql"])
def test_an_sql_dump_is_refused_with_what_to_use_instead(name):
    with pytest.raises(InputError, match="Use the XML dump"):
        list(read_dump(needs.data("wikipedia", name)))
