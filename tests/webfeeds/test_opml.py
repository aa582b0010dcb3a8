import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire.errors import InputError
from likewire.webfeeds.opml import Outline, read_opml, write_opml

EXPORT = """\ufeff<?xml version="1.0" encoding="ISO-8859-1"?><opml><body><outline text="Folder">
    <outline text="R&amp;D & caf&eacute;" xmlUrl=" http://a.test/?a=1&copy=2 "/><outline htmlUrl="http://page.test"/>
    </outline><outline title="Tides" XMLURL="http://b.test"/><outline xmlUrl="http://b.test"/></body></opml>"""


def test_an_untidy_export_is_read():
    assert read_opml(EXPORT) == [("http://a.test/?a=1&copy=2", "R&D & café"), ("http://b.test", "Tides")]


@given(st.text())
def test_any_title_can_be_exported_and_read_again(title):
    assert [outline.url for outline in read_opml(write_opml([Outline("http://a.test/?a&b", title)]))] == [
        "http://a.test/?a&b"
    ]


@given(st.text(max_size=20), st.integers(0, 300))
def test_a_damaged_one_gives_feeds_or_a_clear_error(noise, place):
    try:
        assert read_opml(EXPORT[:place] + noise + EXPORT[place + 9 :])
    except InputError as error:
        assert error.code == "invalid_opml"


def test_entities_and_too_many_feeds_are_refused():
    with pytest.raises(InputError, match="entities"):
        read_opml('<!DOCTYPE opml [<!ENTITY a "b">]><opml/>')
    with pytest.raises(InputError, match="2,000 web feeds"):
        read_opml(write_opml(Outline(f"http://a.test/{number}") for number in range(2001)))
